package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PREEMPTION;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.preempting;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job costs others while its rule or gang holds it back. Four nodes have 64 GB each. */
@Tag("every-version")
class HeldBackTest {

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private final VirtualClock clock = new VirtualClock();
  private SimCluster cluster;
  private long now;

  private void start(SimCluster.Builder builder) {
    cluster =
        FIXTURE.start(
            builder
                .onClock(clock)
                .set(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 10));
    cluster.addNodes(4, gb(64));
  }

  private static SimCluster.Builder preemptingWithinQueues(String order) {
    return preempting(heddle())
        .set(PREEMPTION + "intra-queue-preemption.enabled", true)
        .set(PREEMPTION + "intra-queue-preemption.preemption-order-policy", order);
  }

  private SimApp job(String queue, String user, int priority, String tags) {
    SimApp app =
        cluster.submit(
            user,
            submission -> {
              submission.setQueue(queue);
              submission.setPriority(Priority.newInstance(priority));
              submission.setApplicationTags(tags == null ? Set.of() : Set.of(tags.split(" ")));
            });
    app.register();
    return app;
  }

  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      now += 1000;
      clock.moveTo(now);
      cluster.heartbeatAll();
    }
  }

  /** Runs rounds of preemption, and returns how many containers the owed job got. */
  private int preempt(SimApp owed, SimApp holder) {
    int granted = 0;
    for (int round = 0; round < 20; round++) {
      cluster.runPreemptionPolicy();
      cluster.drain();
      pass(2);
      granted += owed.allocate().size();
      holder.allocate();
    }
    assertThat(metric("PassFailures")).isZero();
    return granted;
  }

  private static int killsOf(SimApp app) {
    return app.rmApp().getRMAppMetrics().getNumNonAMContainersPreempted();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"heddle.max-per-host=1, 60", "heddle.gang=100, 64"})
  void itsUserKeepsNoShareOfTheQueueIdle(String tags, int leftForOthers) {
    start(heddle().set(CAPACITY + "root.default.minimum-user-limit-percent", 25));
    job("default", "ada", 0, tags).allocate(anywhere(100, 4));
    SimApp other = job("default", "bob", 0, null);

    int granted = other.allocate(anywhere(100, 4)).size();
    pass(20);

    assertThat(granted + other.allocate().size()).isEqualTo(leftForOthers);
  }

  @Test
  void itsUserHasAShareAgainOnceItCanUseOne() {
    start(heddle().set(CAPACITY + "root.default.minimum-user-limit-percent", 25));
    SimApp other = job("default", "bob", 0, null);
    SimApp capped = job("default", "ada", 0, "heddle.max-per-host=1");
    capped.allocate(anywhere(100, 4));
    other.allocate(anywhere(100, 4));
    pass(20);
    other.allocate();

    cluster.addNodes(1, gb(64));
    pass(1);
    int granted = capped.allocate().size();
    pass(3);

    assertThat(granted + capped.allocate().size()).isEqualTo(1);
    assertThat(other.allocate()).hasSize(15);
  }

  @Test
  void aJobAtItsCapIsToldOfNoHeadroom() {
    start(heddle());
    SimApp capped = job("default", "ada", 0, "heddle.max-per-host=1");
    List<Container> running = capped.allocate(anywhere(5, 4));
    pass(2);
    assertThat(capped.allocate(List.of(), List.of()).getAvailableResources().getMemorySize())
        .isZero();

    cluster.finish(running.get(0));
    pass(2);

    assertThat(capped.allocate(List.of(), List.of()).getAvailableResources().getMemorySize())
        .isEqualTo(240 * 1024);
  }

  @ParameterizedTest(name = "{1} x {2} GB with {0}")
  @CsvSource({
    // the urgent job's tags, its containers, their size, granted, kills
    ", 4, 4, 4, 4",
    ", 2, 32, 2, 16",
    "heddle.max-per-host=1, 20, 4, 4, 4",
    "heddle.gang=6 heddle.max-per-host=1, 6, 4, 0, 0",
    "heddle.gang=4 heddle.max-per-host=1, 4, 8, 4, 8"
  })
  void everyKillWithinAQueueLeadsToAGrant(
      String tags, int count, int size, int granted, int kills) {
    start(preemptingWithinQueues("priority_first"));
    SimApp holder = job("default", "ada", 0, null);
    holder.allocate(anywhere(100, 4));
    SimApp urgent = job("default", "bob", 10, tags);
    urgent.allocate(anywhere(count, size));

    assertThat(preempt(urgent, holder)).isEqualTo(granted);
    assertThat(killsOf(holder)).isEqualTo(kills);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"heddle.max-per-host=1, 4", "heddle.gang=100, 0"})
  void likewiseBetweenUsers(String tags, int granted) {
    start(
        preemptingWithinQueues("userlimit_first")
            .set(CAPACITY + "root.default.minimum-user-limit-percent", 25));
    SimApp holder = job("default", "ada", 0, null);
    holder.allocate(anywhere(100, 4));
    SimApp owed = job("default", "bob", 0, tags);
    owed.allocate(anywhere(100, 4));

    assertThat(preempt(owed, holder)).isEqualTo(granted);
    assertThat(killsOf(holder)).isEqualTo(granted);
  }

  @Test
  void aQueuesLeastUrgentJobLosesFirstThoughItIsOlder() {
    start(
        preemptingWithinQueues("priority_first")
            .setAll(
                Map.of(
                    CAPACITY + "root.queues",
                    "a,b",
                    CAPACITY + "root.a.capacity",
                    "50",
                    CAPACITY + "root.b.capacity",
                    "50",
                    CAPACITY + "root.a.user-limit-factor",
                    "2")));
    SimApp old = job("a", "ada", 0, null);
    old.allocate(anywhere(48, 4)).forEach(one -> clock.started(one.getId()));
    pass(5);
    SimApp urgent = job("a", "ada", 10, null);
    urgent.allocate(anywhere(16, 4)).forEach(one -> clock.started(one.getId()));
    SimApp owed = job("b", "bob", 0, "heddle.max-per-host=2");
    owed.allocate(anywhere(4, 4));

    assertThat(preempt(owed, old)).isEqualTo(4);
    assertThat(List.of(killsOf(old), killsOf(urgent))).containsExactly(4, 0);
  }

  @Test
  void aGangThatIsAskedForOnlyInPartGetsThatPartAfterAWhile() {
    start(heddle());
    SimApp gang = job("default", "ada", 0, "heddle.gang=4");
    gang.allocate(anywhere(1, 4));
    pass(9);
    gang.allocate(anywhere(2, 4));
    pass(9);
    assertThat(gang.allocate(anywhere(2, 4))).isEmpty();

    pass(2);

    assertThat(gang.allocate()).hasSize(2);
  }

  @ParameterizedTest(name = "{1} asks for {2} x {3} GB with {4}, {0}")
  @CsvSource({
    "userlimit_first, ada, 2, 32,",
    "priority_first, ada, 2, 8,",
    "userlimit_first, ada, 1, 4, heddle.nodes.require=disk=ssd",
    "priority_first, eve, 1, 4, heddle.nodes.require=disk=ssd",
    "priority_first, eve, 100, 4, heddle.gang=100"
  })
  void anUrgentJobThatCannotBeServedDoesNotStopPreemptionBetweenUsers(
      String order, String user, int count, int size, String tags) {
    start(
        preemptingWithinQueues(order)
            .set(CAPACITY + "root.default.minimum-user-limit-percent", 25));
    SimApp holder = job("default", "ada", 0, null);
    holder.allocate(anywhere(164, 4));
    job("default", user, 10, tags).allocate(anywhere(count, size));
    SimApp owed = job("default", "bob", 0, null);
    owed.allocate(anywhere(20, 4));

    assertThat(preempt(owed, holder)).isEqualTo(20);
  }

  @ParameterizedTest(name = "2 x {0} GB")
  @CsvSource({"32", "40", "48", "64"})
  void anUrgentJobAtItsUsersLimitGetsBothRoomAndHeadroom(int size) {
    start(
        preemptingWithinQueues("priority_first")
            .set(CAPACITY + "root.queues", "a,b")
            .set(CAPACITY + "root.a.capacity", 50)
            .set(CAPACITY + "root.b.capacity", 50));
    SimApp holder = job("a", "ada", 0, null);
    holder.allocate(anywhere(132, 4));
    SimApp urgent = job("a", "ada", 10, null);
    urgent.allocate(anywhere(2, size));

    assertThat(preempt(urgent, holder)).isEqualTo(2);
  }

  @Test
  void lazyPreemptionServesAJobThatItsUsersLimitRefusesAndKeepsNoNode() {
    start(
        preemptingWithinQueues("priority_first")
            .set(CAPACITY + "lazy-preemption-enabled", true)
            .set(CAPACITY + "root.queues", "a,b")
            .set(CAPACITY + "root.a.capacity", 50)
            .set(CAPACITY + "root.b.capacity", 50));
    SimApp holder = job("a", "ada", 0, null);
    holder.allocate(anywhere(132, 4));
    SimApp urgent = job("a", "ada", 10, null);
    urgent.allocate(anywhere(2, 48));

    assertThat(preempt(urgent, holder)).isEqualTo(2);

    assertThat(job("b", "bob", 0, null).await(20, anywhere(20, 4))).hasSize(20);
  }
}
