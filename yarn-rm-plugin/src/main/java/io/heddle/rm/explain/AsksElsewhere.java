package io.heddle.rm.explain;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.OpportunisticContainerContext;

/**
 * The asks that wait outside the scheduler: opportunistic ones, and those in Hadoop's constraint
 * processor. Whoever holds them says what an attempt still wants. Needs no lock.
 */
@InterfaceAudience.Private
public final class AsksElsewhere {
  private static final Reason OPPORTUNISTIC =
      new Reason(
          Cause.OPPORTUNISTIC,
          "It is opportunistic, and goes to the next node with room in its queue of containers. Each call of its master tries again.",
          null);
  private static final Reason IN_PROCESSOR =
      new Reason(
          Cause.PROCESSOR,
          "Hadoop's placement constraint processor holds it. Each call of its master tries again, until the processor places or rejects it.",
          null);

  private final List<Function<ApplicationAttemptId, List<ResourceRequest>>> sources =
      new CopyOnWriteArrayList<>();
  private final Map<FiCaSchedulerApp, List<ResourceRequest>> inHadoopsAllocator =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** For each attempt, how many containers it was last seen to want, and since when no more. */
  private final Map<FiCaSchedulerApp, long[]> seen =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final List<Function<ApplicationAttemptId, Map<String, String>>> caps =
      new CopyOnWriteArrayList<>();

  /** {@code capsReached} gives the keys that hold an attempt back, with values that would not. */
  public void add(
      Function<ApplicationAttemptId, List<ResourceRequest>> source,
      Function<ApplicationAttemptId, Map<String, String>> capsReached) {
    sources.add(source);
    caps.add(capsReached);
  }

  /** Only an attempt's own call may read what Hadoop's opportunistic allocator keeps for it. */
  public void inCallOf(FiCaSchedulerApp app) {
    OpportunisticContainerContext context = app.getOpportunisticContainerContext();
    if (context != null) {
      List<ResourceRequest> open = new ArrayList<>(0);
      context
          .getOutstandingOpReqs()
          .values()
          .forEach(
              bySize ->
                  bySize
                      .values()
                      .forEach(one -> open.add(ResourceRequest.clone(one.getRequest()))));
      inHadoopsAllocator.compute(app, (same, old) -> open.isEmpty() ? null : open);
    }
  }

  /** Those of one priority, size and kind are given as one. */
  List<WaitingAsk> of(
      FiCaSchedulerApp app, Function<Reason, Explanation> explain, int types, long now) {
    List<ResourceRequest> all =
        new ArrayList<>(inHadoopsAllocator.getOrDefault(app, Collections.emptyList()));
    sources.forEach(source -> all.addAll(source.apply(app.getApplicationAttemptId())));
    all.removeIf(request -> request.getNumContainers() <= 0);
    if (all.isEmpty()) {
      seen.remove(app);
      return new ArrayList<>(0);
    }
    long wanted = all.stream().mapToLong(ResourceRequest::getNumContainers).sum();
    long since =
        requireNonNull(
            seen.merge(
                app,
                new long[] {wanted, now},
                (old, fresh) -> wanted < old[0] ? fresh : new long[] {wanted, old[1]}))[1];
    List<WaitingAsk> asks = new ArrayList<>();
    all.stream()
        .collect(
            Collectors.groupingBy(
                one -> Arrays.asList(one.getPriority(), one.getCapability(), isOpportunistic(one)),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .forEach(
            alike ->
                asks.add(
                    new WaitingAsk(
                        alike,
                        types,
                        explain.apply(
                            isOpportunistic(alike.get(0)) ? whyOpportunistic(app) : IN_PROCESSOR),
                        now - since)));
    return asks;
  }

  private Reason whyOpportunistic(FiCaSchedulerApp app) {
    Map<String, String> raised = new LinkedHashMap<>();
    caps.forEach(reached -> raised.putAll(reached.apply(app.getApplicationAttemptId())));
    Advice advice = Advice.ofAll(raised, Advice.Effect.RESTART);
    return advice == null
        ? OPPORTUNISTIC
        : new Reason(
            Cause.OPPORTUNISTIC,
            "It is opportunistic, and the application or its user holds as many such containers as one may.",
            advice);
  }

  private static boolean isOpportunistic(ResourceRequest request) {
    return request.getExecutionTypeRequest().getExecutionType() == ExecutionType.OPPORTUNISTIC;
  }
}
