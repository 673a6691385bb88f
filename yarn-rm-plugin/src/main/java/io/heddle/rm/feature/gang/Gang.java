package io.heddle.rm.feature.gang;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.nodes.ApplicationRules;
import io.heddle.rm.nodes.TrackedNode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** One attempt's gang, until its master has it. Its grants are {@link Withheld}. */
final class Gang {
  /** A gang that is not all asked for waits this long for each further ask. */
  static final long ASKING_MILLIS = 10_000;

  final FiCaSchedulerApp app;
  int size;

  /** Whether the attempt began under an earlier ResourceManager, which may have served the gang. */
  final boolean recovered;

  final GangTurns.Turn turn;

  /** Whether it may be holding room. Others need no review. */
  boolean active;

  /** Whether the master has changed its asks since {@link #askedFor}. */
  boolean restated;

  private int asked;
  private long askedAt;

  long nextReview = Long.MIN_VALUE;
  long heldMb;

  /** Why it could not be whole on an empty cluster, as last found, and until when that stands. */
  @Nullable String unfit;

  long judgedUntil = Long.MIN_VALUE;

  /** How much of it other partitions could hold, as found then. */
  Resource beyondLimits = Resources.none();

  /** The nodes that it may use, as found then; null if no rule or locality confines it. */
  @Nullable Set<TrackedNode> nodes;

  /** When it is next asked whether its room would make another gang whole. */
  long nextOffer = Long.MIN_VALUE;

  /** The rules that its grants were last held against. */
  @Nullable ApplicationRules rules;

  private @Nullable Withheld withheld;

  Gang(FiCaSchedulerApp app, int size, boolean recovered, GangTurns.Turn turn) {
    this.turn = turn;
    this.app = app;
    this.size = size;
    this.recovered = recovered;
  }

  void askedFor(int count, long now) {
    askedAt = count == asked ? askedAt : now;
    asked = count;
  }

  /** Takes what has been asked for as the whole gang if it is time, and says whether. */
  boolean shrinksToAsks(long now) {
    boolean shrinks = asked > 0 && asked < size && now - askedAt >= ASKING_MILLIS;
    size = shrinks ? asked : size;
    return shrinks;
  }

  /** A pass adds to the last reading, or a large gang would cost the square of its size. */
  Withheld withheld() {
    if (withheld == null || withheld.seen != app.getLiveContainersMap().size()) {
      withheld = new Withheld(app);
    }
    return withheld;
  }

  void granted(RMContainer container) {
    if (withheld != null) {
      withheld.add(container);
    }
  }

  /** Comes before each pass and each call of the master, since anything may have changed. */
  void forgetReading() {
    withheld = null;
  }

  /** What it holds in grants and reservations. */
  Resource held() {
    Resource held = Resources.clone(withheld().total);
    app.getReservedContainers().forEach(one -> Resources.addTo(held, one.getReservedResource()));
    return held;
  }

  /** Gives back all that it holds. Hadoop restores the asks. */
  void giveBack(CapacityScheduler scheduler) {
    app.getReservedContainers().forEach(scheduler::killReservedContainer);
    withheld().grants.forEach(one -> giveBack(one, scheduler));
  }

  /**
   * Takes the withheld grants off the counts that the master restates, since it knows nothing of
   * them. Where it now wants fewer, or another size, they are given back.
   */
  void subtractFrom(List<ResourceRequest> asks, CapacityScheduler scheduler) {
    Map<SchedulerRequestKey, List<RMContainer>> byAsk =
        withheld().grants.stream()
            .collect(Collectors.groupingBy(RMContainer::getAllocatedSchedulerKey));
    for (ResourceRequest ask : asks) {
      List<RMContainer> served = serving(ask, byAsk);
      if (served.size() > ask.getNumContainers()
          || served.stream()
              .anyMatch(one -> !one.getAllocatedResource().equals(ask.getCapability()))) {
        requireNonNull(byAsk.remove(SchedulerRequestKey.create(ask)))
            .forEach(one -> giveBack(one, scheduler));
      }
    }
    asks.forEach(ask -> ask.setNumContainers(ask.getNumContainers() - serving(ask, byAsk).size()));
  }

  /** The grants that were counted against one place of an ask. */
  private static List<RMContainer> serving(
      ResourceRequest ask, Map<SchedulerRequestKey, List<RMContainer>> byAsk) {
    return byAsk.getOrDefault(SchedulerRequestKey.create(ask), Collections.emptyList()).stream()
        .filter(
            one ->
                one.getContainerRequest().getResourceRequests().stream()
                    .anyMatch(counted -> counted.getResourceName().equals(ask.getResourceName())))
        .collect(Collectors.toList());
  }

  static void giveBack(RMContainer grant, CapacityScheduler scheduler) {
    scheduler.completedContainer(
        grant,
        SchedulerUtils.createAbnormalContainerStatus(
            grant.getContainerId(), "Given back by its gang, which is not whole"),
        RMContainerEventType.KILL);
  }
}
