package io.heddle.tools.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.report.Words;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/**
 * Says how long an application that has ended waited and for what, what it lost, and what it used.
 */
final class EndedApplication {
  private static final double MB_SECONDS_PER_GB_HOUR = 1024 * 3600;

  private EndedApplication() {}

  /** Takes the {@code usage} of the ResourceManager's answer, which may be missing. */
  static List<String> describe(JsonNode usage) {
    if (!usage.isObject()) {
      return List.of(
          "This ResourceManager has no record of its waits: it ended too long ago, or under another.",
          "Look for its id in the lines of the logger io.heddle.rm.history.");
    }
    List<String> lines = new ArrayList<>();
    long endedAt = usage.path("endedAt").asLong();
    lines.add(
        !usage.hasNonNull("endedAt")
            ? "Its last containers are still stopping."
            : "It ended at %s, %s after its submission."
                .formatted(
                    date(endedAt),
                    Words.duration(Math.max(0, endedAt - usage.path("submittedAt").asDouble()))));
    if (usage.path("recovered").asBoolean()) {
      lines.add(
          "This ResourceManager took it over at %s. Earlier waits and losses are in the history log."
              .formatted(date(usage.path("countedSince").asLong())));
    }
    lines.add(
        usage.path("waits").isEmpty()
            ? "Waited:    never"
            : "Waited:    " + span(usage.path("waitedSeconds")) + ", with one ask or more open");
    for (JsonNode wait : usage.path("waits")) {
      lines.add("           " + span(wait.path("seconds")) + ": " + wait.path("title").asText());
    }
    lines.add("Preempted: " + preempted(usage.path("preempted")));
    lines.add("Memory:    " + memory(usage));
    boolean advises = false;
    for (JsonNode size : usage.path("sizes")) {
      if (size.hasNonNull("peakMb")) {
        lines.addAll(size(size));
        advises |= size.hasNonNull("advisedMb");
      }
    }
    if (advises) {
      lines.addAll(List.of("", usage.path("caveat").asText()));
    }
    return lines;
  }

  private static String preempted(JsonNode lost) {
    long containers = lost.path("containers").asLong();
    long masters = lost.path("masters").asLong();
    return containers == 0
        ? "nothing"
        : Words.count(containers, "container")
            + (masters == 0 ? "" : ", with " + Words.count(masters, "ApplicationMaster") + ",")
            + " after "
            + gbHours(lost.path("mbSeconds"));
  }

  private static String memory(JsonNode usage) {
    String held = gbHours(usage.path("allocatedMbSeconds")) + " held";
    return usage.hasNonNull("usedMbSeconds")
        ? "%s; %s used of the %s that were measured"
            .formatted(
                held,
                gbHours(usage.path("usedMbSeconds")),
                gbHours(usage.path("measuredMbSeconds")))
        : held + "; its use is unknown";
  }

  private static List<String> size(JsonNode size) {
    List<String> lines = new ArrayList<>(List.of(""));
    lines.add(
        "Size %s (%s): a peak of %s in %s of %s"
            .formatted(
                Words.amount(ResourceInformation.MEMORY_URI, size.path("mb").asLong()),
                size.path("role").asText(),
                Words.amount(ResourceInformation.MEMORY_URI, size.path("peakMb").asLong()),
                Words.count(size.path("containers").asLong(), "container"),
                Words.count(size.path("runs").asLong(), "run")));
    size.path("settings")
        .fields()
        .forEachRemaining(
            one -> lines.add("  Setting: " + one.getKey() + "=" + one.getValue().asText()));
    lines.add("  Advice:  " + size.path("advice").asText());
    return lines;
  }

  private static String date(long millis) {
    return Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static String span(JsonNode seconds) {
    return Words.duration(seconds.asDouble() * 1000);
  }

  private static String gbHours(JsonNode mbSeconds) {
    return Words.hours(mbSeconds.asDouble() / MB_SECONDS_PER_GB_HOUR) + " GB-hours";
  }
}
