package io.heddle.tools.flink;

import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sums 1 to 1,000 as a stream, whose two halves can only run at the same time. */
public final class ParallelSum {
  private static final int LAST = 1000;

  private ParallelSum() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.setParallelism(2);
    List<Long> runningSums =
        flink.fromSequence(1, LAST).keyBy(number -> 0).reduce(Long::sum).executeAndCollect(LAST);
    System.out.println("sum " + runningSums.get(LAST - 1));
  }
}
