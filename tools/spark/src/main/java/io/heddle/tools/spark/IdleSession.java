package io.heddle.tools.spark;

import java.io.File;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Like a notebook: sums 1 to 1,000, idles until the file that it is given exists, and sums again.
 */
public final class IdleSession {
  private IdleSession() {}

  public static void main(String[] args) throws InterruptedException {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      System.out.println("first sum " + sum(spark));
      while (!new File(args[0]).exists()) {
        Thread.sleep(200);
      }
      System.out.println("second sum " + sum(spark));
    }
  }

  /** The sum is too large if its task had to run again. */
  private static int sum(JavaSparkContext spark) {
    List<Integer> numbers = IntStream.rangeClosed(1, 1000).boxed().collect(Collectors.toList());
    return spark
        .parallelize(numbers, 1)
        .map(number -> number + TaskContext.get().attemptNumber())
        .reduce(Integer::sum);
  }
}
