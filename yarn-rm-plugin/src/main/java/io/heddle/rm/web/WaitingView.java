package io.heddle.rm.web;

import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_NOT_FOUND;
import static javax.servlet.http.HttpServletResponse.SC_SERVICE_UNAVAILABLE;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.common.log.LogText;
import io.heddle.rm.explain.WaitingApplication;
import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.explain.WaitingReport;
import io.heddle.rm.explain.WaitingWork;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.jspecify.annotations.Nullable;

/** The waiting applications that the caller may view, and why they wait. */
final class WaitingView {

  private static final int MOST_ASKS = 200;
  private static final int LONGEST_NAME = 200;
  private static final int LONGEST_DIAGNOSTICS = 2000;
  private static final int MOST_CALLS = 50;

  /** Where each class of age but the last ends: at a minute, ten minutes and an hour. */
  private static final long[] AGE_BOUNDS = {60_000, 600_000, 3_600_000};

  private final RMContext context;
  private final WaitingWork work;
  private final UsageView usage;
  private final StallProbe stall;
  private final Clock clock;

  /** These calls need the scheduler's lock. If it hangs, they must not use up the web server. */
  private final Semaphore calls = new Semaphore(MOST_CALLS);

  WaitingView(RMContext context, WaitingWork work, UsageView usage, StallProbe stall, Clock clock) {
    this.usage = usage;
    this.stall = stall;
    this.clock = clock;
    this.context = context;
    this.work = work;
  }

  /** Sums up by cause, and lists the oldest of those that match {@code q} and {@code cause}. */
  ObjectNode all(Call call) {
    String[] words = call.searchWords();
    List<Cause> causes = causesOf(call.parameter("cause"));
    int limit = call.limit();
    WaitingReport report = admitted(work::report);
    List<WaitingApplication> visible =
        report.applications.stream()
            .filter(app -> call.mayView(app.id))
            .collect(Collectors.toList());
    List<WaitingApplication> matching =
        visible.stream()
            .filter(app -> causes.contains(app.cause) && matches(app, words))
            .collect(Collectors.toList());

    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("takenAt", report.takenAtMillis);
    putSums(json, visible);
    json.put("hidden", report.applications.size() - visible.size());
    Map<Cause, List<WaitingApplication>> byCause = new TreeMap<>(Cause.ORDER);
    visible.forEach(app -> byCause.computeIfAbsent(app.cause, any -> new ArrayList<>()).add(app));
    ArrayNode sums = json.putArray("causes");
    if (causes.size() == 1) {
      // The page's filter stays in sight when its last application has gone.
      byCause.putIfAbsent(causes.get(0), Collections.emptyList());
    }
    byCause.forEach((cause, apps) -> putSums(putCause(sums.addObject(), cause), apps));
    json.put("matching", matching.size());
    ArrayNode list = json.putArray("applications");
    for (WaitingApplication app : matching.subList(0, Math.min(limit, matching.size()))) {
      putCause(list.addObject().put("id", app.id.toString()), app.cause)
          .put("name", nameOf(app.name))
          .put("user", app.user)
          .put("queue", app.queue)
          .put("ageMillis", app.ageMillis)
          .put("containers", app.containers)
          .put("explanation", app.explanation);
    }
    return json;
  }

  /** One application that the ResourceManager knows, whether or not it waits. */
  ObjectNode one(Call call) {
    ApplicationId id = idOf(call.name);
    RMApp app = context.getRMApps().get(id);
    if (app == null) {
      ObjectNode remembered = usage.forgotten(id, call);
      if (remembered == null) {
        throw new Refusal(SC_NOT_FOUND, "this ResourceManager knows no " + id);
      }
      return remembered;
    }
    if (!call.mayView(id)) {
      throw call.forbidden(id.toString());
    }
    if (stall.isStalled()) {
      throw new Refusal(SC_SERVICE_UNAVAILABLE, "the scheduler is stalled: " + StallProbe.MEANING);
    }
    WaitingApplication waiting =
        app.isAppInCompletedStates() ? null : admitted(() -> work.explainWithinBudget(id));
    List<WaitingAsk> asks = waiting == null ? Collections.emptyList() : waiting.asks;
    String queue = waiting == null ? app.getQueue() : waiting.queue;
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", id.toString())
            .put("name", nameOf(app.getName()))
            .put("user", app.getUser())
            .put("queue", queue)
            .put("state", app.createApplicationState().name())
            .put(
                "diagnostics",
                StringUtils.abbreviate(app.getDiagnostics().toString(), LONGEST_DIAGNOSTICS))
            .put("containers", waiting == null ? 0 : waiting.containers)
            .put("takenAt", waiting == null ? null : waiting.takenAtMillis)
            .put(
                "takenMillisAgo",
                waiting == null ? 0 : Math.max(0, clock.wallMillis() - waiting.takenAtMillis))
            .put("moreAsks", Math.max(0, asks.size() - MOST_ASKS));
    new TreeSet<>(app.getApplicationTags()).forEach(json.putArray("tags")::add);
    json.set("usage", usage.one(id, call));
    ArrayNode list = json.putArray("asks");
    HoldersView holders = new HoldersView(call, context);
    asks.stream()
        .limit(MOST_ASKS)
        .forEach(
            ask ->
                holders.put(
                    putAsk(list.addObject(), ask, ask.mayShowAdvice(queue, call::mayView)),
                    ask.holders));
    return json;
  }

  /** Hadoop sets no limit on an application's name. */
  static String nameOf(String name) {
    return StringUtils.abbreviate(name, LONGEST_NAME);
  }

  private <T extends @Nullable Object> T admitted(Supplier<T> question) {
    if (!calls.tryAcquire()) {
      throw new Refusal(
          SC_SERVICE_UNAVAILABLE, MOST_CALLS + " calls are waiting for the scheduler already");
    }
    try {
      return question.get();
    } finally {
      calls.release();
    }
  }

  private boolean matches(WaitingApplication app, String[] words) {
    if (words.length == 0) {
      return true;
    }
    RMApp submitted = context.getRMApps().get(app.id);
    String tags = submitted == null ? "" : String.join(" ", submitted.getApplicationTags());
    String text =
        String.join(" ", app.id.toString(), app.name, app.user, app.queue, app.cause.title, tags)
            .toLowerCase(Locale.ROOT);
    return Arrays.stream(words).allMatch(text::contains);
  }

  private static void putSums(ObjectNode json, List<WaitingApplication> apps) {
    int[] byAge = new int[AGE_BOUNDS.length + 1];
    long containers = 0;
    for (WaitingApplication app : apps) {
      int age = 0;
      while (age < AGE_BOUNDS.length && app.ageMillis >= AGE_BOUNDS[age]) {
        age++;
      }
      byAge[age]++;
      containers += app.containers;
    }
    json.put("count", apps.size())
        .put("containers", containers)
        .put("oldestMillis", apps.isEmpty() ? 0 : apps.get(0).ageMillis);
    Arrays.stream(byAge).forEach(json.putArray("byAge")::add);
  }

  private static ObjectNode putCause(ObjectNode json, Cause cause) {
    return json.put("cause", cause.key).put("title", cause.title);
  }

  private static ObjectNode putAsk(ObjectNode json, WaitingAsk ask, boolean showsAdvice) {
    Advice advice = showsAdvice ? ask.advice : null;
    putCause(json, ask.cause)
        .put("explanation", ask.explanation + (showsAdvice ? "" : " " + WaitingAsk.HIDDEN_ADVICE))
        .put("setting", advice == null ? null : advice.setting)
        .put("node", ask.node)
        .put("ageMillis", ask.ageMillis)
        .put("count", ask.count)
        .put("master", ask.master)
        .put("priority", ask.priority)
        .put("requestId", ask.requestId)
        .put("partition", ask.partition)
        .put("policy", ask.policy);
    ObjectNode size = json.putObject("size");
    ask.size.forEach(size::put);
    if (advice != null) {
      ObjectNode also =
          json.putObject("advice")
              .put("text", advice.toString())
              .put("present", advice.present)
              .put("value", advice.value)
              .put("effect", advice.effect.key())
              .putObject("also");
      advice.also.forEach(also::put);
    }
    return json;
  }

  private static ApplicationId idOf(String text) {
    try {
      return ApplicationId.fromString(text);
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          SC_BAD_REQUEST,
          "'" + LogText.printable(text) + "' is not of the form application_1700000000000_0001");
    }
  }

  /** All of them, if none is named. */
  private List<Cause> causesOf(String key) {
    List<Cause> causes =
        work.causes.stream()
            .filter(cause -> key.isEmpty() || cause.key.equals(key))
            .collect(Collectors.toList());
    if (causes.isEmpty()) {
      throw new Refusal(
          SC_BAD_REQUEST,
          "cause must be one of "
              + work.causes.stream().map(cause -> cause.key).collect(Collectors.joining(", ")));
    }
    return causes;
  }
}
