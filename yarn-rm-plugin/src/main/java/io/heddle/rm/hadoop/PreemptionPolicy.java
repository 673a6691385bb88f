package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitorManager;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.TempQueuePerPartition;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's policy of preemption, which HeddleScheduler runs in its place. It decides as Hadoop's
 * does, but tells the scheduler of every round, even of one without orders. It also gets past four
 * faults that would end every round in an exception. Its monitor guards it.
 */
@InterfaceAudience.Private
public final class PreemptionPolicy extends ProportionalCapacityPreemptionPolicy {
  /** Follows a round's orders. Like {@link PassEvent}, it means nothing to other listeners. */
  public static final class RoundEnded extends NodeAttributesUpdateSchedulerEvent {
    RoundEnded() {
      super(Collections.emptyMap());
    }
  }

  private static final ThreadLocal<@Nullable PreemptionPolicy> IN_ROUND = new ThreadLocal<>();

  /** The queue that the round has last looked up by its path. */
  private String atQueue = "";

  private Set<RMContainer> victims = Collections.emptySet();
  private long rounds;
  private boolean whole;
  private boolean onePartitionEach;

  /** Starts this class wherever the settings name Hadoop's. They are left as they are. */
  public static SchedulingMonitorManager newManager() {
    return new SchedulingMonitorManager() {
      @Override
      public synchronized void initialize(RMContext context, Configuration conf)
          throws YarnException {
        super.initialize(context, namingThis(conf));
      }

      @Override
      public synchronized void reinitialize(RMContext context, Configuration conf)
          throws YarnException {
        super.reinitialize(context, namingThis(conf));
      }
    };
  }

  /** Whether the calling thread is in a round. */
  static boolean isAsking() {
    return IN_ROUND.get() != null;
  }

  /**
   * Within a leaf, Hadoop's round looks that leaf up by the last part of its path, which another
   * may share. This gives the whole path for such a name, and any other name back.
   */
  public static @Nullable String pathInRound(@Nullable String queue) {
    PreemptionPolicy asking = IN_ROUND.get();
    return asking != null && asking.atQueue.endsWith("." + queue) ? asking.atQueue : queue;
  }

  private static Configuration namingThis(Configuration conf) {
    if (!conf.getBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, false)) {
      return conf;
    }
    String hadoops = ProportionalCapacityPreemptionPolicy.class.getName();
    Configuration copy = new Configuration(conf);
    copy.setStrings(
        YarnConfiguration.RM_SCHEDULER_MONITOR_POLICIES,
        Arrays.stream(conf.getTrimmedStrings(YarnConfiguration.RM_SCHEDULER_MONITOR_POLICIES))
            .map(name -> name.equals(hadoops) ? PreemptionPolicy.class.getName() : name)
            .toArray(String[]::new));
    return copy;
  }

  @Override
  public synchronized void editSchedule() {
    rounds++;
    whole = false;
    // Hadoop forgets a victim as it orders the kill.
    victims = new HashSet<>(getToPreemptContainers().keySet());
    IN_ROUND.set(this);
    List<Runnable> restorers = hideHeldBackAsks();
    try {
      onePartitionEach = false;
      try {
        super.editSchedule();
      } catch (ConcurrentModificationException owesInSeveralPartitions) {
        onePartitionEach = true;
        super.editSchedule();
      }
      whole = true;
    } finally {
      IN_ROUND.remove();
      restorers.forEach(Runnable::run);
      victims.addAll(getToPreemptContainers().keySet());
      getRMContext().getDispatcher().getEventHandler().handle(new RoundEnded());
    }
  }

  /**
   * Takes the asks that Heddle holds back out of their applications' pending amounts, from which
   * Hadoop shares the cluster out. Only those asks lose by it, and only for the round.
   *
   * @return what puts them back
   */
  private List<Runnable> hideHeldBackAsks() {
    List<Runnable> restorers = new ArrayList<>();
    for (SchedulerApplication<FiCaSchedulerApp> known :
        getScheduler().getSchedulerApplications().values()) {
      FiCaSchedulerApp app = known.getCurrentAppAttempt();
      for (SchedulerRequestKey key :
          app == null ? Collections.<SchedulerRequestKey>emptySet() : app.getSchedulerKeys()) {
        AppPlacementAllocator<?> ask = app.getAppSchedulingInfo().getAppPlacementAllocator(key);
        if (!(ask instanceof WrappingAllocator && ((WrappingAllocator) ask).isHeldBack())) {
          // All of an application's asks are held back, or none.
          break;
        }
        PendingAsk total = ((WrappingAllocator) ask).total();
        Resource amount = Resources.multiply(total.getPerAllocationResource(), total.getCount());
        String partition = ask.getPrimaryRequestedNodePartition();
        app.getAppAttemptResourceUsage().decPending(partition, amount);
        restorers.add(() -> app.getAppAttemptResourceUsage().incPending(partition, amount));
      }
    }
    return restorers;
  }

  /** From 3.4.0, Hadoop takes a managed parent that has no children yet for a leaf. */
  @Override
  public Set<String> getLeafQueueNames() {
    Set<String> leaves = new LinkedHashSet<>(super.getLeafQueueNames());
    leaves.removeIf(
        path -> {
          CSQueue queue = getScheduler().getQueue(path);
          return queue != null && queue.getChildQueues() != null;
        });
    return leaves;
  }

  /**
   * If a queue owes in several partitions, and its containers without a label settle one debt,
   * Hadoop changes the map that it is going through. So a second try shows it one debt.
   */
  @Override
  public Collection<TempQueuePerPartition> getQueuePartitions(String queue) {
    Collection<TempQueuePerPartition> all = super.getQueuePartitions(queue);
    for (TempQueuePerPartition one : all) {
      if (onePartitionEach && owes(one)) {
        return Collections.singleton(one);
      }
    }
    return all;
  }

  /**
   * A container knows only the last part of its queue's path, and Hadoop cannot look that up if two
   * leaves share it. It wants the leaf that the container is a victim of.
   */
  @Override
  public TempQueuePerPartition getQueueByPartition(String queue, String partition) {
    atQueue = queue.startsWith("root.") ? queue : atQueue;
    TempQueuePerPartition namesake = null;
    for (String path :
        queue.startsWith("root.") || queue.equals("root")
            ? Collections.<String>emptySet()
            : super.getLeafQueueNames()) {
      if (path.endsWith("." + queue) && (namesake == null || !owes(namesake))) {
        namesake = super.getQueueByPartition(path, partition);
      }
    }
    return namesake != null ? namesake : super.getQueueByPartition(queue, partition);
  }

  private static boolean owes(TempQueuePerPartition share) {
    return Arrays.stream(share.getActuallyToBePreempted().getResources())
        .anyMatch(amount -> amount.getValue() > 0);
  }

  /** How many rounds have begun. */
  @SeamCheck.Own
  public synchronized long rounds() {
    return rounds;
  }

  /** Whether the latest round got to its end, so that its figures can be read. */
  @SeamCheck.Own
  public synchronized boolean isWhole() {
    return whole;
  }

  /** The containers that were under warning at any time in the latest round. Not to be changed. */
  @SeamCheck.Own
  public synchronized Set<RMContainer> victims() {
    return victims;
  }
}
