package io.heddle.tools.replay;

import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Small jobs and clusters, in hours and GB. */
final class Histories {
  static final long HOUR = 3_600_000;

  private Histories() {}

  static Size gb(int gigabytes) {
    return Size.of(1024L * gigabytes, gigabytes);
  }

  static Job job(String queue, double submit, double hours, int gigabytes, int count) {
    return new Job(
        Path.of("history.csv"),
        2,
        (long) (submit * HOUR),
        (long) (hours * HOUR),
        new Job.Owner("", queue, "user", Set.of()),
        gb(gigabytes),
        count,
        false,
        false);
  }

  static List<Node> nodes(int... gigabytes) {
    return IntStream.range(0, gigabytes.length)
        .mapToObj(i -> new Node("n" + i, gb(gigabytes[i])))
        .toList();
  }
}
