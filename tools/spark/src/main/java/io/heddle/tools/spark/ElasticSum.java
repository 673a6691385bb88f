package io.heddle.tools.spark;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Sums 1 to 1,000 through a shuffle, idles until all executors are gone, and sums again. */
public final class ElasticSum {
  private ElasticSum() {}

  public static void main(String[] args) throws InterruptedException {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      System.out.println("first sum " + sum(spark));
      // The driver counts as one.
      while (spark.sc().statusTracker().getExecutorInfos().length > 1) {
        Thread.sleep(200);
      }
      System.out.println("second sum " + sum(spark));
    }
  }

  private static int sum(JavaSparkContext spark) {
    List<Integer> numbers = IntStream.rangeClosed(1, 1000).boxed().collect(Collectors.toList());
    return spark
        .parallelize(numbers, 6)
        .mapToPair(number -> new Tuple2<>(number % 7, number))
        .reduceByKey(Integer::sum)
        .values()
        .reduce(Integer::sum);
  }
}
