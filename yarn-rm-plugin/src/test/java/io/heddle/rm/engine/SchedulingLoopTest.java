package io.heddle.rm.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyBoolean;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.hadoop.NodeBatch;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When passes run and where they stop, over a fake clock and queues that follow a script. */
class SchedulingLoopTest {
  private final ChangeTracker changes = new ChangeTracker();
  private final SchedulerMetrics metrics = new SchedulerMetrics();
  private final CapacityScheduler scheduler = mock(CapacityScheduler.class, RETURNS_DEEP_STUBS);
  private final PlacementPipeline pipeline = mock(PlacementPipeline.class);
  private final ResourceUsage usage = new ResourceUsage();
  private final List<Partition> partitions = new ArrayList<>();

  /** Each walk, as its partition's name, with a {@code ?} if it is for asks without a label. */
  private final List<String> walks = new ArrayList<>();

  private long now = 1000;
  private long millisPerWalk;
  private int grantable;
  private SchedulingLoop loop;

  /** A pass may place 3 containers and take 100 ms. */
  @BeforeEach
  void start() {
    Configuration conf = new Configuration(false);
    conf.set("heddle.scheduler.pass.max-containers", "3");
    NodeTable nodes = mock(NodeTable.class);
    when(nodes.partitions()).thenReturn(partitions);
    when(nodes.get(any())).thenReturn(mock(TrackedNode.class));
    when(scheduler.getRootQueue().getQueueResourceUsage()).thenReturn(usage);
    when(pipeline.takeDeadline()).thenReturn(Long.MAX_VALUE);
    when(pipeline.place(any(), any(), anyBoolean(), anyLong(), anyLong()))
        .thenAnswer(
            call -> {
              boolean shares = call.getArgument(1) == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
              walks.add(call.<Partition>getArgument(0).name() + (shares ? "?" : ""));
              now += millisPerWalk;
              return grantable-- > 0 ? Outcome.COMMITTED : Outcome.NOTHING;
            });
    Clock clock = () -> TimeUnit.MILLISECONDS.toNanos(now);
    SchedulerSettings settings = new SchedulerSettings(conf, Schema.CORE, new ArrayList<>());
    Features features = new Features(null, null, new OffSwitch(new SchedulerMetrics()));
    loop =
        new SchedulingLoop(
            scheduler,
            () -> settings,
            nodes,
            new NodeEvents(scheduler, new NodeBatch(), changes, features, clock),
            changes,
            pipeline,
            mock(Reservations.class),
            features,
            () -> {},
            new CpuBudget(),
            metrics,
            clock);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, containers to be had, ms a walk, walks made, work left
    "until nothing is placed, 2, 0, 3, false",
    "until its count is used, 9, 0, 3, true",
    "until its time is used, 9, 50, 2, true",
    "but always gets somewhere, 9, 500, 1, true"
  })
  void aPassGoesOn(String name, int containers, long millis, int walked, boolean unfinished) {
    partition("x", true, true);
    grantable = containers;
    millisPerWalk = millis;

    assertThat(loop.runIfDue()).isEqualTo(unfinished);

    assertThat(walks).hasSize(walked);
    assertThat(loop.isDue(now)).isEqualTo(unfinished);
  }

  @ParameterizedTest(name = "a pass of {0} ms with a deadline in {1} is followed by one in {2}")
  @CsvSource({"0, 99999, 50", "4, 99999, 200", "90, 99999, 1000", "4, 10, 10"})
  void withNoChangeTheNextPassComesAfterARestOrAtTheDeadline(long took, long deadline, long rest) {
    partition("x", true, true);
    millisPerWalk = took;
    when(pipeline.takeDeadline()).thenReturn(now + took + deadline);

    loop.runIfDue();

    assertThat(loop.isDue(now + rest - 1)).isFalse();
    assertThat(loop.isDue(now + rest)).isTrue();
  }

  @Test
  void aChangeDuringAPassCallsForAnother() {
    when(pipeline.takeDeadline())
        .thenAnswer(
            call -> {
              changes.wake();
              return Long.MAX_VALUE;
            });

    loop.runIfDue();

    assertThat(loop.isDue(now)).isTrue();
  }

  @ParameterizedTest(name = "after {0} ms, woken {1}")
  @CsvSource({"0, false, false", "50, false, true", "0, true, true"})
  void aPassThatWasCutShortIsCarriedOnInItsEpochUnlessSomethingIsNew(
      long pause, boolean woken, boolean newEpoch) {
    partition("x", true, true);
    grantable = 9;
    loop.runIfDue();
    long epoch = changes.filterEpoch();

    now += pause;
    if (woken) {
      changes.wake();
    }
    loop.runIfDue();

    assertThat(walks).hasSize(6);
    assertThat(changes.filterEpoch() > epoch).isEqualTo(newEpoch);
  }

  @Test
  void partitionsTakeTurnsAcrossPasses() {
    partition("x", true, true);
    partition("y", true, true);
    grantable = 9;

    loop.runIfDue();
    loop.runIfDue();

    assertThat(walks).containsExactly("x", "y", "x", "y", "x", "y");
  }

  @Test
  void aPartitionIsSharedOnlyAfterItsOwnAsksHaveHadTheirTurn() {
    partition("", false, true);
    partition("exclusive", true, false);
    when(partition("shared", true, true).isNonExclusive()).thenReturn(true);

    loop.runIfDue();

    assertThat(walks).containsExactly("shared", "shared?");
  }

  @Test
  void aContainerInOnePartitionGivesAllAnotherWalk() {
    partition("x", true, true);
    partition("y", true, true);
    grantable = 1;

    loop.runIfDue();

    assertThat(walks).containsExactlyInAnyOrder("x", "y", "x", "x", "y");
  }

  @Test
  void aFullClusterIsWalkedOnlyWhileSomeoneWatches() {
    partition("x", false, true);
    loop.runIfDue();
    assertThat(walks).isEmpty();

    loop.watch();
    loop.runIfDue();
    now += 10_000;
    loop.runIfDue();

    assertThat(walks).containsExactly("x");
  }

  @Test
  void aWatchLastsWhileSomethingIsBeingRecorded() {
    partition("x", false, true);
    loop.watch();
    when(pipeline.takeRecorded()).thenReturn(true);

    for (int beat = 0; beat < 5; beat++) {
      now += 9000;
      loop.heartbeat(NodeId.newInstance("a1", 1), false);
    }

    assertThat(walks).hasSize(5);
  }

  @Test
  void nothingIsPlacedWhileTheNodesReportAfterARestart() {
    partition("x", true, true);
    when(scheduler.getRMContext().isWorkPreservingRecoveryEnabled()).thenReturn(true);
    loop.runIfDue();
    assertThat(walks).isEmpty();

    when(scheduler.getRMContext().isSchedulerReadyForAllocatingContainers()).thenReturn(true);
    loop.runIfDue();

    assertThat(walks).containsExactly("x");
  }

  @Test
  void aPassThatThrowsIsCountedAndFollowedByAnother() {
    when(partition("x", true, true).hasRoom()).thenThrow(new IllegalStateException("broken"));

    assertThat(loop.runIfDue()).isFalse();

    assertThat(metrics.passFailures.value()).isEqualTo(1);
    assertThat(loop.isDue(now + 50)).isTrue();
  }

  private Partition partition(String name, boolean hasRoom, boolean hasPending) {
    Partition partition = mock(Partition.class);
    when(partition.name()).thenReturn(name);
    when(partition.hasRoom()).thenReturn(hasRoom);
    usage.setPending(name, Resource.newInstance(hasPending ? 1024 : 0, 0));
    partitions.add(partition);
    return partition;
  }
}
