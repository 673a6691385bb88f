package io.heddle.rm.explain;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.NodeReasons;
import io.heddle.rm.engine.Placer;
import io.heddle.rm.engine.Recovery;
import io.heddle.rm.engine.RoomReasons;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Gives each ask its one reason, by putting it to the checks that its turn would: nodes, features,
 * limits and a search. Many asks never have a turn, so this does not wait for one.
 */
@InterfaceAudience.Private
public final class Diagnosis {
  /**
   * Of one application's asks that differ, so many are explained. The rest go by priority and size.
   */
  static final int MOST_ASKS = 100;

  /** Each can take a look at every node, under the lock. The rest are only counted. */
  private static final int MOST_GROUPS = 2 * MOST_ASKS;

  /** So on a large cluster fewer are looked at: no more than this many nodes' worth. */
  private static final int MOST_NODES = 200_000;

  private final HeddleSortingManager manager;
  private final NodeTable nodes;
  final Asks asks;
  final LimitsSource limits;
  private final Features features;
  private final Placer placer;
  private final RoomReasons roomReasons;
  private final NodeReasons nodeReasons;
  private final CapacityScheduler scheduler;
  private final AsksElsewhere elsewhere;
  private Holders holders;

  public Diagnosis(
      CapacityScheduler scheduler,
      AsksElsewhere elsewhere,
      HeddleSortingManager manager,
      NodeTable nodes,
      Asks asks,
      LimitsSource limits,
      Features features,
      Placer placer,
      RoomReasons roomReasons) {
    this.manager = manager;
    this.nodes = nodes;
    this.asks = asks;
    this.limits = limits;
    this.features = features;
    this.placer = placer;
    this.roomReasons = roomReasons;
    this.nodeReasons = roomReasons.nodeReasons;
    this.scheduler = scheduler;
    this.elsewhere = elsewhere;
    this.holders = new Holders(scheduler, nodes, asks);
  }

  /** Has the next asks judged by the room that is free then. */
  void startAfresh() {
    roomReasons.forgetRoom();
    holders = new Holders(scheduler, nodes, asks);
  }

  /** What an application waits for beside its asks in the scheduler. */
  List<WaitingAsk> besideItsAsks(
      FiCaSchedulerApp app, ApplicationReasons admission, long now, long wallMillis) {
    List<WaitingAsk> found = elsewhere.of(app, reason -> explain(reason, now), nodes.types(), now);
    Reason unadmitted =
        found.isEmpty()
                && app.getUnmanagedAM()
                && app.getSchedulerKeys().isEmpty()
                && Recovery.isOver(scheduler)
            ? admission.ofApplication(app)
            : null;
    return unadmitted == null
        ? found
        : Collections.singletonList(
            new WaitingAsk(explain(unadmitted, now), wallMillis - app.getStartTime()));
  }

  private Explanation explain(Reason reason, long now) {
    return new Explanation(
        reason,
        holders.of(reason, now),
        leaf ->
            limits.inHadoop(requireNonNull(reason.scope).partition).advice().onFewerMasters(leaf),
        scheduler);
  }

  /**
   * An application's asks for one partition, the most urgent first, each with the oldest that it
   * stands for.
   *
   * @param unadmitted why the whole application waits, if it does
   */
  Map<WaitingAsk, Ask> of(
      FiCaSchedulerApp app, String partition, @Nullable Reason unadmitted, Ahead ahead, long now) {
    nodes.catchUp();
    String policy = manager.policyOf(app).name();
    Map<WaitingAsk, Ask> found = new LinkedHashMap<>();
    Ahead before = ahead;
    int size = nodes.partitions().stream().mapToInt(pool -> pool.members().size()).sum();
    int most = Math.min(MOST_GROUPS, 1 + MOST_NODES / (1 + size));
    // A limit that is a share of no nodes is not the cause.
    boolean noNodes =
        unadmitted != null
            && unadmitted.cause.equals(Cause.AM_LIMIT)
            && nodes.poolsOf(partition).isEmpty();
    Reason common = unadmitted != null && !noNodes ? unadmitted : features.offSwitch.whyOff();
    for (List<Ask> alike : group(app, partition, now)) {
      Ask ask = Collections.min(alike, Comparator.comparingLong(Ask::waitingSince));
      Reason given = common == null && found.size() >= most ? behindMany(most) : common;
      Finding finding = given != null ? new Finding(given, false) : of(ask, before, now);
      found.put(
          new WaitingAsk(alike, ask, policy, explain(finding.reason, now), finding.savesUp, now),
          ask);
      before = finding.savesUp ? before.behindOwn(ask) : before;
    }
    return found;
  }

  private static Reason behindMany(int count) {
    return new Reason(
        Cause.OTHERS_AHEAD,
        "Over " + count + " other kinds of ask of its application come first.",
        null);
  }

  /** Asks that must have the same cause, as Flink's have, are looked at once. */
  private Collection<List<Ask>> group(FiCaSchedulerApp app, String partition, long now) {
    long wait = manager.settings().localityWait.toMillis();
    Map<Object, List<Ask>> groups = new LinkedHashMap<>();
    for (Ask ask : asks.of(app)) {
      if (ask.wanted() > 0 && ask.partition().equals(partition)) {
        boolean special =
            !ask.isPlain()
                || ask.state().holds > 0
                || ask.reservations() > 0
                || ask.state().holdsOutUntil(wait) > now;
        Object kind =
            special && groups.size() < MOST_ASKS
                ? ask.key
                : Arrays.asList(ask.key.getPriority(), ask.resource, special);
        groups.computeIfAbsent(kind, none -> new ArrayList<>()).add(ask);
      }
    }
    return groups.values();
  }

  private Finding of(Ask ask, Ahead ahead, long now) {
    List<Partition> pools = nodes.poolsOf(ask.partition());
    pools.removeIf(pool -> !ask.mayShare() && !pool.name().equals(ask.partition()));
    Reason barred = nodeReasons.ofPartition(ask, pools);
    if (barred != null) {
      return new Finding(barred, false);
    }
    for (Partition pool : pools) {
      // A node that is reserved for the ask suits it, though it may be what fills a cap.
      Reason inPool = ask.reservations() > 0 ? null : nodeReasons.ofAll(ask, pool, now);
      if (inPool == null) {
        return inPool(ask, pool, ahead, now);
      }
      barred = barred == null ? inPool : barred;
    }
    return new Finding(requireNonNull(barred), false);
  }

  /** A feature's objection takes its place among the core's by its cause. */
  private Finding inPool(Ask ask, Partition pool, Ahead ahead, long now) {
    Wait wait = features.objection(ask, pool, now);
    Finding objection = wait == null ? null : new Finding(wait.reason(), wait.savesUp());
    if (objection != null && objection.reason.cause.comesBefore(Cause.QUEUE_LIMIT)) {
      return objection;
    }
    int saving = ask.reservations() + ask.state().holds;
    if (saving >= ask.wanted()) {
      return new Finding(roomReasons.whyNoNode(ask, pool), true);
    }
    Limits inHadoop = limits.inHadoop(pool.name());
    Finding limit = ofLimits(ask, inHadoop, pool.name().equals(ask.partition()));
    if (limit != null) {
      return limit;
    } else if (objection != null && objection.reason.cause.comesBefore(Cause.RESERVATION)) {
      return objection;
    }
    TrackedNode free = saving == 0 ? placer.preview(ask, pool, now) : null;
    if (free == null) {
      return new Finding(
          ahead.withoutRoom(
              ask, features.neededTogether(ask), pool.name(), roomReasons.whyNoNode(ask, pool)),
          true);
    } else if (objection != null) {
      return objection;
    }
    Reason others = ahead.despiteRoom(ask, features.neededTogether(ask), free, inHadoop);
    if (others == null && !pool.name().equals(ask.partition()) && inHadoop.isAskedFor()) {
      others = RoomReasons.savedForOwnAsks(pool);
    }
    return new Finding(others != null ? others : roomReasons.despiteRoom(ask, free, now), true);
  }

  /** Outside the ask's {@code own} partition, its queue has no maximum. */
  private static @Nullable Finding ofLimits(Ask ask, Limits limits, boolean own) {
    boolean hasReserved = ask.reservations() > 0;
    Reason queue = own ? limits.checkQueues(ask.app, ask.resource, hasReserved) : null;
    if (queue != null) {
      return new Finding(queue, true);
    }
    SchedulingMode mode =
        own
            ? SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
            : SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
    Reason user = limits.checkUser(ask.app, mode, hasReserved);
    return user == null ? null : new Finding(user, false);
  }

  private static final class Finding {
    final Reason reason;

    /** Whether the ask lacks only room or headroom, and so may have the queues save up for it. */
    final boolean savesUp;

    Finding(Reason reason, boolean savesUp) {
      this.reason = reason;
      this.savesUp = savesUp;
    }
  }
}
