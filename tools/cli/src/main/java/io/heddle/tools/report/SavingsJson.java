package io.heddle.tools.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.tools.replay.Bill;
import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Schedule;
import io.heddle.tools.replay.Times;
import io.heddle.tools.replay.Tradeoff;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A replay's figures for programs. Memory is in MB, and times are in seconds. */
public final class SavingsJson {
  private static final double MILLIS_PER_SECOND = 1000;

  private SavingsJson() {}

  public static String of(Savings savings, List<String> notes) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("hosts", savings.site.hosts());
    json.put("containers", savings.history.containers());
    json.put("boundHostHours", savings.bound.hours());
    json.put("waitsKnown", savings.showsWaits());
    ArrayNode schemes = json.putArray("schemes");
    savings.usages.forEach(usage -> describe(schemes.addObject(), usage, savings));
    savings
        .fewest()
        .ifPresent(
            fewest -> {
              ObjectNode found = json.putObject("fewestNodes");
              found.put("scheme", fewest.scheme().name());
              found.put("nodes", fewest.site().nodes().size());
              found.put("hosts", fewest.site().hosts());
              describe(found.putObject("waits"), fewest.waits());
            });
    for (Tradeoff.Point point : savings.tradeoff()) {
      ObjectNode entry = json.withArray("tradeoff").addObject();
      entry.put("scheme", point.scheme().name()).put("choice", point.choice());
      describe(entry, point.bill(), savings);
      describeJobs(entry.putObject("jobs"), point.jobTimes());
    }
    notes.forEach(json.putArray("notes")::add);
    return json.toPrettyString() + "\n";
  }

  private static void describe(ObjectNode json, Usage usage, Savings savings) {
    Schedule schedule = usage.schedule();
    json.put("name", schedule.scheme().name());
    json.put("containers", schedule.runs().size());
    json.put("neverStarted", schedule.neverStarted());
    json.put("hostHours", usage.hosts().hours());
    json.put("peakHosts", usage.hosts().peak());
    describe(json, usage.bill(), savings);
    if (savings.site.lends()) {
      json.put("takenBack", schedule.takenBack().size());
    }
    ObjectNode used = json.putObject("resourceHours");
    ObjectNode stranded = json.putObject("strandedHours");
    for (String type : savings.site.types()) {
      used.put(type, usage.resourceHours(type));
      stranded.put(type, usage.strandedHours(type));
    }
    describeJobs(json.putObject("jobs"), schedule.jobTimes());
    json.put("unfinishedJobs", schedule.jobs().size() - schedule.jobTimes().count());
    ArrayNode jobsByQueue = json.putArray("jobsByQueue");
    schedule
        .jobTimesBy(job -> job.owner().queue())
        .forEach(
            (queue, times) -> describeJobs(jobsByQueue.addObject().put("queue", queue), times));
    ArrayNode jobsBySize = json.putArray("jobsBySize");
    schedule
        .jobTimesBy(JobTime::size)
        .forEach(
            (size, times) -> describeJobs(jobsBySize.addObject().put("size", size.label()), times));
    describe(json.putObject("waits"), schedule.waits());
    ArrayNode queues = json.putArray("waitsByQueue");
    new TreeMap<>(schedule.waitsBy(job -> job.owner().queue()))
        .forEach((queue, waits) -> describe(queues.addObject().put("queue", queue), waits));
    ArrayNode sizes = json.putArray("waitsBySize");
    Map<Size, Times> bySize = schedule.waitsBy(Job::size);
    for (Size size : savings.history.sizes()) {
      Times waits = bySize.get(size);
      if (waits != null) {
        ObjectNode entry = sizes.addObject();
        describe(entry.putObject("size"), size);
        describe(entry, waits);
      }
    }
  }

  private static void describe(ObjectNode json, Bill bill, Savings savings) {
    if (savings.isAutoscaled()) {
      json.put("billedHostHours", bill.hours());
      json.put("peakBilledHosts", bill.hosts().peak());
    }
    bill.cost().ifPresent(cost -> json.put("cost", cost));
    ArrayNode kinds = json.putArray("hoursByKind");
    bill.hoursByKind()
        .forEach(
            (kind, hours) -> {
              ObjectNode entry = kinds.addObject();
              describe(entry.putObject("size"), kind.size());
              kind.price().ifPresent(price -> entry.put("price", price));
              entry.put("hours", hours);
            });
  }

  private static void describe(ObjectNode json, Size size) {
    size.types().forEach(type -> json.put(type, size.get(type)));
  }

  /** Where no job has finished there is no time, which must not read as a time of zero. */
  static void describeJobs(ObjectNode json, Times times) {
    json.put("count", times.count());
    if (times.count() > 0) {
      json.put("meanSeconds", times.mean() / MILLIS_PER_SECOND);
      json.put("medianSeconds", times.median() / MILLIS_PER_SECOND);
      json.put("p95Seconds", times.p95() / MILLIS_PER_SECOND);
      json.put("p99Seconds", times.p99() / MILLIS_PER_SECOND);
    }
  }

  private static void describe(ObjectNode json, Times waits) {
    json.put("containers", waits.count());
    json.put("medianSeconds", waits.median() / MILLIS_PER_SECOND);
    json.put("p99Seconds", waits.p99() / MILLIS_PER_SECOND);
    json.put("meanSeconds", waits.mean() / MILLIS_PER_SECOND);
  }
}
