package io.heddle.rm.web;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.rm.history.Job;
import io.heddle.rm.history.JobDetails;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.KnownJobs;
import io.heddle.rm.history.Present;
import io.heddle.rm.history.SizeAdvice;
import io.heddle.rm.history.SizeUse;
import io.heddle.rm.history.Totals;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.placement.Cause;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.jspecify.annotations.Nullable;

/** What the applications that the caller may view have held and used. Unknown use is null. */
final class UsageView {
  /** Those whose waste is unknown come last, and among them those that held most come first. */
  private static final Comparator<Totals> MOST_WASTE_FIRST =
      Comparator.comparing((Totals totals) -> !totals.isMeasured())
          .thenComparingDouble(totals -> -totals.wastedMbSeconds())
          .thenComparingDouble(totals -> -totals.allocatedMbSeconds);

  private final KnownJobs jobs;
  private final Map<String, String> titles = new HashMap<>();
  private final Clock clock;

  UsageView(KnownJobs jobs, List<Cause> causes, Clock clock) {
    this.jobs = jobs;
    this.clock = clock;
    causes.forEach(cause -> titles.put(cause.key, cause.title));
    titles.put(JobLine.UNSEEN_CAUSE, "Waits too brief for a survey");
  }

  /** Sums up those that match {@code q}, and lists those that waste most. */
  ObjectNode all(Call call) {
    String[] words = call.searchWords();
    int limit = call.limit();
    List<JobRun> known = jobs.all();
    List<JobRun> visible =
        known.stream()
            .filter(run -> call.mayView(ApplicationId.fromString(run.last.id()), run.last.job.user))
            .collect(Collectors.toList());
    List<JobRun> matching =
        visible.stream()
            .filter(run -> matches(run.last, words))
            .sorted(
                Comparator.comparing((JobRun run) -> run.totals, MOST_WASTE_FIRST)
                    .thenComparing(run -> run.last.id()))
            .collect(Collectors.toList());
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("takenAt", clock.wallMillis())
            .put("count", visible.size())
            .put("hidden", known.size() - visible.size())
            .put("matching", matching.size())
            .put("caveat", SizeAdvice.CAVEAT);
    put(
        json.putObject("total"),
        matching.stream().map(run -> run.totals).reduce(Totals.NONE, Totals::plus));
    putSums(json.putArray("users"), "user", matching, (run, period) -> run.last.job.user);
    putSums(json.putArray("queues"), "queue", matching, (run, period) -> period.queue);
    ArrayNode list = json.putArray("applications");
    List<JobRun> listed = matching.subList(0, Math.min(limit, matching.size()));
    Iterator<JobDetails> details = jobs.detailsOf(listed).iterator();
    listed.forEach(run -> list.add(describe(run, details.next(), call)));
    return json;
  }

  /** For a caller who may view it. Null if this ResourceManager has no record of it. */
  @Nullable ObjectNode one(ApplicationId id, Call call) {
    JobRun run = jobs.find(id.toString());
    return run == null
        ? null
        : describe(run, jobs.detailsOf(Collections.singletonList(run)).get(0), call)
            .put("caveat", SizeAdvice.CAVEAT);
  }

  /** What is left to say of an application that Hadoop has forgotten; null if nothing is. */
  @Nullable ObjectNode forgotten(ApplicationId id, Call call) {
    JobRun run = jobs.find(id.toString());
    if (run == null) {
      return null;
    } else if (!call.mayView(id, run.last.job.user)) {
      throw call.forbidden(id.toString());
    }
    JobLine last = run.last;
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", last.id())
            .put("name", WaitingView.nameOf(last.job.name))
            .put("user", last.job.user)
            .put("queue", last.queue)
            .put(
                "state",
                Arrays.asList("FAILED", "KILLED").contains(last.state) ? last.state : "FINISHED")
            .put("diagnostics", "")
            .put("containers", 0)
            .put("moreAsks", 0);
    last.job.tags.forEach(json.putArray("tags")::add);
    json.putArray("asks");
    return json.set("usage", one(id, call));
  }

  private static boolean matches(JobLine line, String[] words) {
    if (words.length == 0) {
      return true;
    }
    Job job = line.job;
    String text =
        String.join(
                " ", job.id, job.name, job.user, line.queue, job.type, String.join(" ", job.tags))
            .toLowerCase(Locale.ROOT);
    return Arrays.stream(words).allMatch(text::contains);
  }

  /** An application that has moved counts in each queue for its time there. */
  private static void putSums(
      ArrayNode json,
      String field,
      List<JobRun> runs,
      BiFunction<JobRun, JobRun.Period, String> keyOf) {
    Map<String, Totals> totals = new TreeMap<>();
    Map<String, Double> waited = new HashMap<>();
    Map<String, Set<JobRun>> members = new HashMap<>();
    for (JobRun run : runs) {
      for (JobRun.Period period : run.periods) {
        String key = keyOf.apply(run, period);
        totals.merge(key, period.totals, Totals::plus);
        waited.merge(key, period.waitedSeconds, Double::sum);
        members.computeIfAbsent(key, none -> new HashSet<>()).add(run);
      }
    }
    totals.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(MOST_WASTE_FIRST))
        .forEachOrdered(
            sum ->
                put(json.addObject().put(field, sum.getKey()), sum.getValue())
                    .put("applications", requireNonNull(members.get(sum.getKey())).size())
                    .put("waitedSeconds", rounded(waited.getOrDefault(sum.getKey(), 0.0))));
  }

  private ObjectNode describe(JobRun run, JobDetails details, Call call) {
    JobLine last = run.last;
    Present now = details.now;
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", last.id())
            .put("name", WaitingView.nameOf(last.job.name))
            .put("user", last.job.user)
            .put("queue", last.queue)
            .put("type", last.job.type)
            .put("state", last.state)
            .put("submittedAt", last.job.submittedAt)
            .put("countedSince", last.since)
            .put("endedAt", last.hasEnded() ? last.at : null)
            .put("recovered", details.recovered)
            .put("attempts", last.attempts);
    put(json, run.totals)
        .put("allocatedMb", now.allocatedMb)
        .put("measuredMb", now.measuredMb)
        .put("usedMb", now.isMeasured() ? now.usedMb : null)
        .put("localBytes", now.localBytes)
        .put(
            "waitedSeconds",
            rounded(run.waitedSeconds.values().stream().mapToDouble(Double::doubleValue).sum()));
    ArrayNode waits = json.putArray("waits");
    run.waitedSeconds.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .forEachOrdered(
            wait ->
                waits
                    .addObject()
                    .put("cause", wait.getKey())
                    .put("title", titles.getOrDefault(wait.getKey(), wait.getKey()))
                    .put("seconds", wait.getValue()));
    json.putObject("preempted")
        .put("containers", run.preempted.containers)
        .put("masters", run.preempted.masters)
        .put("mbSeconds", rounded(run.preempted.mbSeconds));
    ArrayNode sizes = json.putArray("sizes");
    if (details.sameViewers || call.mayViewAllOf(last.job.user)) {
      details.advice.forEach(advice -> put(sizes.addObject(), advice));
    } else {
      run.sizes.forEach(own -> put(sizes.addObject(), new SizeAdvice(own)));
    }
    return json;
  }

  private static void put(ObjectNode json, SizeAdvice advice) {
    SizeUse use = advice.use;
    boolean known = use.totals.isMeasured();
    ObjectNode settings =
        json.put("role", use.role.key())
            .put("mb", use.size.mb)
            .put("vcores", use.size.vcores)
            .put("gpus", use.size.gpus)
            .put("runs", advice.runs)
            .put("containers", use.containers)
            .put("peakMb", known ? use.peakMb : null)
            .put("peakCpus", known ? use.peakCpus : null)
            .put("advisedMb", advice.advisedMb)
            .put("advice", advice.text)
            .putObject("settings");
    advice.settings.forEach(settings::put);
  }

  private static ObjectNode put(ObjectNode json, Totals totals) {
    boolean known = totals.isMeasured();
    return json.put("allocatedMbSeconds", Math.round(totals.allocatedMbSeconds))
        .put("measuredMbSeconds", Math.round(totals.measuredMbSeconds))
        .put("usedMbSeconds", known ? Math.round(totals.usedMbSeconds) : null)
        .put("wastedMbSeconds", known ? Math.round(totals.wastedMbSeconds()) : null)
        .put("allocatedVcoreSeconds", rounded(totals.allocatedVcoreSeconds))
        .put("usedCpuSeconds", known ? rounded(totals.usedCpuSeconds) : null)
        .put("allocatedGpuSeconds", rounded(totals.allocatedGpuSeconds));
  }

  private static double rounded(double amount) {
    return Math.rint(amount * 1000) / 1000;
  }
}
