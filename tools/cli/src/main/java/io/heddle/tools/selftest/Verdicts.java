package io.heddle.tools.selftest;

import io.heddle.tools.report.Table;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** What has been tried, and what that says of each part. */
final class Verdicts {
  private final Map<Part, List<String>> faults = new EnumMap<>(Part.class);
  private final Consumer<String> progress;

  Verdicts(Consumer<String> progress) {
    this.progress = progress;
  }

  /** Plays a probe's story, and returns whether it passed. */
  <C> boolean probe(Probe<C> probe, C cluster) {
    Optional<String> fault = probe.faultOn(cluster);
    progress.accept((fault.isEmpty() ? "passed: " : "FAILED: ") + probe.behaviour());
    fault.ifPresent(
        why -> fail(probe.part(), "%s (%s). %s".formatted(probe.behaviour(), probe.seams(), why)));
    return fault.isEmpty();
  }

  void fail(Part part, String why) {
    faults.computeIfAbsent(part, unused -> new ArrayList<>()).add(why);
  }

  boolean isSafe(Part part) {
    return !faults.containsKey(part);
  }

  boolean allSafe() {
    return faults.isEmpty();
  }

  /** A row for each part, and then a line for each fault. */
  String report(String hadoopVersion) {
    Table table = new Table("Jar", "Part", "On Hadoop " + hadoopVersion);
    for (Part part : Part.values()) {
      table.row(part.jar, part.description, isSafe(part) ? "safe to switch on" : "FAILED");
    }
    StringBuilder report = new StringBuilder(table.toString());
    faults.forEach(
        (part, own) -> own.forEach(why -> report.append("%n%s: %s%n".formatted(part.jar, why))));
    return report.toString();
  }
}
