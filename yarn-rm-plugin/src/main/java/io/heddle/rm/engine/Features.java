package io.heddle.rm.engine;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Ledger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** All features, asked as one. Each method does for all what {@link Feature}'s does for one. */
@InterfaceAudience.Private
public final class Features implements NodeTable.Listener {
  /** The scheduler, as the objects see it that Hadoop creates and hands only its context. */
  public interface Owner {
    Features features();
  }

  public final OffSwitch offSwitch;

  private final SchedulerLock lock;

  /** Filled while the scheduler is set up, before any other thread sees it. */
  private Feature[] all = {};

  private Ledger ownRoom;

  public Features(SchedulerLock lock, Ledger hadoops, OffSwitch offSwitch) {
    this.offSwitch = offSwitch;
    this.lock = lock;
    this.ownRoom = hadoops;
  }

  public void add(Feature feature) {
    all = ArrayUtils.add(all, feature);
    Ledger ledger = feature.ownRoom();
    ownRoom = ledger == null ? ownRoom : ledger;
  }

  public void configure(SchedulerSettings settings) {
    offSwitch.configure(settings);
    forEach(feature -> feature.configure(settings));
  }

  public List<String> notices() {
    List<String> notices = new ArrayList<>();
    Reason off = offSwitch.whyOff();
    if (off != null) {
      notices.add(off.text);
    }
    forEach(feature -> notices.addAll(feature.notices()));
    return notices;
  }

  public Map<TrackedNode, String> troubledNodes() {
    Map<TrackedNode, String> troubled = new LinkedHashMap<>();
    forEach(feature -> troubled.putAll(feature.troubledNodes()));
    return troubled;
  }

  /** For the calls that have no answer, and that a pass does not make for each container. */
  public void forEach(Consumer<Feature> call) {
    Arrays.asList(all).forEach(call);
  }

  public @Nullable Wait objection(Ask ask, Pool pool, long now) {
    return first(feature -> feature.objection(ask, pool, now));
  }

  /** Whether no amount of room would make a feature let the ask be served. */
  public boolean bar(Ask ask, Pool pool, long now) {
    Wait objection = objection(ask, pool, now);
    return objection != null && objection.kind == Wait.Kind.BARRED;
  }

  public @Nullable Wait admit(Ask ask, Pool pool, long now) {
    return first(feature -> feature.admit(ask, pool, now));
  }

  boolean mayReserve(Ask ask, Pool pool, long now) {
    return !any(feature -> !feature.mayReserve(ask, pool, now));
  }

  boolean mayReserveOn(Ask ask, TrackedNode node) {
    return !any(feature -> !feature.mayReserveOn(ask, node));
  }

  boolean mayKillOn(Ask ask, TrackedNode node) {
    return !any(feature -> !feature.mayKillOn(ask, node));
  }

  boolean spares(Ask ask, TrackedNode node) {
    return any(feature -> feature.spares(ask, node));
  }

  public boolean comesLast(Ask ask, TrackedNode node) {
    return any(feature -> feature.comesLast(ask, node));
  }

  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {
    lock.assertHeld();
    for (Feature feature : all) {
      feature.took(app, node, container, now);
    }
  }

  void askChanged(AskHook ask, int more) {
    for (Feature feature : all) {
      feature.askChanged(ask, more);
    }
  }

  void askServed(AskHook ask) {
    for (Feature feature : all) {
      feature.askServed(ask);
    }
  }

  public void committed(FiCaSchedulerApp app, RMContainer container) {
    for (Feature feature : all) {
      feature.committed(app, container);
    }
  }

  public boolean placesAtOnce(FiCaSchedulerApp app) {
    return any(feature -> feature.placesAtOnce(app));
  }

  public Resource neededTogether(Ask ask) {
    return Arrays.stream(all)
        .map(feature -> feature.neededTogether(ask))
        .reduce(Resources.none(), Resources::componentwiseMax);
  }

  public boolean needsAllTogether(Ask ask) {
    return !Resources.isNone(neededTogether(ask));
  }

  public long keepsRoomMillis(Ask ask, long now) {
    return Arrays.stream(all)
        .mapToLong(feature -> feature.keepsRoomMillis(ask, now))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  public int lostTogether(FiCaSchedulerApp app) {
    int most = 1;
    for (Feature feature : all) {
      most = Math.max(most, feature.lostTogether(app));
    }
    return most;
  }

  boolean afterPass(long now, boolean finished) {
    boolean freed = false;
    for (Feature feature : all) {
      freed |= feature.afterPass(now, finished);
    }
    return freed;
  }

  public boolean locksCall(FiCaSchedulerApp app, List<ContainerId> releases) {
    return any(feature -> feature.locksCall(app, releases));
  }

  public boolean withholdsGrants(
      FiCaSchedulerApp app, List<ResourceRequest> asks, boolean constrained) {
    lock.assertHeld();
    return any(feature -> feature.withholdsGrants(app, asks, constrained));
  }

  boolean mayDeliver(FiCaSchedulerApp app) {
    return !any(feature -> !feature.mayDeliver(app));
  }

  public Resource headroom(FiCaSchedulerApp app, Resource told) {
    Resource headroom = told;
    for (Feature feature : all) {
      headroom = feature.headroom(app, headroom);
    }
    return headroom;
  }

  public void exited(RMContainer container, int exitStatus) {
    for (Feature feature : all) {
      feature.exited(container, exitStatus);
    }
  }

  public RMNode beforeHeartbeat(RMNode node) {
    RMNode shown = node;
    for (Feature feature : all) {
      shown = feature.beforeHeartbeat(shown);
    }
    return shown;
  }

  /** Runs {@code hadoop} inside each feature's {@code call}, the first feature's outermost. */
  public void around(BiConsumer<Feature, Runnable> call, Runnable hadoop) {
    lock.assertHeld();
    Runnable whole = hadoop;
    for (int i = all.length - 1; i >= 0; i--) {
      Feature feature = all[i];
      Runnable next = whole;
      whole = () -> call.accept(feature, next);
    }
    whole.run();
  }

  public Ledger ownRoom() {
    return ownRoom;
  }

  public Resource clusterTotal(Resource ofNodes) {
    Resource total = ofNodes;
    for (Feature feature : all) {
      total = feature.clusterTotal(total);
    }
    return total;
  }

  /** The core's causes and the features', in their order. */
  public List<Cause> causes() {
    List<Cause> causes = new ArrayList<>(Cause.ofCore());
    forEach(feature -> causes.addAll(feature.causes()));
    causes.sort(Cause.ORDER);
    return causes;
  }

  Reason remark(Reason reason, Ask ask, Partition partition) {
    Reason whole = reason;
    for (Feature feature : all) {
      whole = feature.remark(whole, ask, partition);
    }
    return whole;
  }

  @Override
  public void beforeRead(TrackedNode node, boolean announced) {
    for (Feature feature : all) {
      feature.beforeRead(node, announced);
    }
  }

  @Override
  public void nodeChanged(TrackedNode node) {
    for (Feature feature : all) {
      feature.nodeChanged(node);
    }
  }

  private <T> @Nullable T first(Function<Feature, @Nullable T> question) {
    lock.assertHeld();
    for (Feature feature : all) {
      T answer = question.apply(feature);
      if (answer != null) {
        return answer;
      }
    }
    return null;
  }

  private boolean any(Predicate<Feature> question) {
    for (Feature feature : all) {
      if (question.test(feature)) {
        return true;
      }
    }
    return false;
  }
}
