package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A gang's master gets all of it or none, and gangs never wait for each other's room. */
@Tag("every-version")
class GangTest extends RuledCluster {
  /** Fills new nodes with one container each, of a job in queue b. */
  private Deque<Container> fullNodes(int count) {
    cluster.addNodes(count, gb(64));
    return new ArrayDeque<>(job("b").allocate(anywhere(count, 64)));
  }

  private long heldGb(SimApp app) {
    ResourceUsage usage =
        cluster.scheduler().getApplicationAttempt(app.attemptId()).getAppAttemptResourceUsage();
    return (usage.getUsed().getMemorySize() + usage.getReserved().getMemorySize()) / 1024;
  }

  private void end(Deque<Container> running, int count) {
    for (int i = 0; i < count; i++) {
      cluster.finish(running.remove());
    }
  }

  @Test
  void ofTwoGangsThatEachWantMostOfTheClusterOneRunsAndThenTheOther() {
    Deque<Container> fillers = fullNodes(8);
    SimApp later = job("b", "gang=6");
    SimApp first = job("a", "gang=6");
    later.allocate(anywhere(6, 64));
    first.allocate(anywhere(6, 64));

    for (int freed = 1; freed < 6; freed++) {
      end(fillers, 1);
      assertThat(first.allocate()).isEmpty();
      assertThat(List.of(heldGb(first), heldGb(later)))
          .as("in the queues' order")
          .containsExactly(64L * freed, 0L);
    }
    assertThat(metric("GangIdleMB")).isEqualTo(5 * 64 * 1024);
    assertThat(whyWaits(later)).contains("waits for its turn");
    end(fillers, 3);
    Deque<Container> running = new ArrayDeque<>(first.allocate());
    assertThat(running).hasSize(6).allMatch(one -> one.getContainerToken() != null);
    assertThat(later.allocate()).isEmpty();

    end(running, 4);
    assertThat(later.allocate()).hasSize(6);
    cluster.heartbeatAll();
    assertThat(metric("GangIdleMB")).isZero();
  }

  @Test
  void aStreamOfSmallJobsDoesNotStarveIt() {
    cluster.addNodes(4, gb(64));
    SimApp small = job("b");
    Deque<Container> running = new ArrayDeque<>(small.allocate(anywhere(10_000, 4)));
    SimApp gang = job("a", "gang=2");
    List<Container> granted = new ArrayList<>(gang.allocate(anywhere(2, 64)));

    for (int ended = 0; ended < 64 && granted.isEmpty(); ended++) {
      end(running, 1);
      running.addAll(small.allocate());
      granted.addAll(gang.allocate());
    }

    assertThat(granted).hasSize(2);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "the cluster | 9 | 32 | max-per-host=9 | root.a.capacity=50 | may have",
        "the nodes | 5 | 40 | max-per-host=9 | root.a.capacity=50 | too few or too small",
        "its caps | 5 | 4 | max-per-host=1 | root.a.capacity=50 | within its caps",
        "its queue | 5 | 32 | max-per-host=9 | root.a.maximum-capacity=50 | root.a may have",
        "its user | 6 | 32 | max-per-host=9 | root.a.user-limit-factor=1 | user-limit-factor"
      })
  void oneThatCannotFitHoldsNothingAndSaysWhy(
      String name, int size, int gigabytes, String rule, String setting, String words)
      throws Exception {
    FIXTURE.configure(Map.of(CAPACITY + setting.split("=")[0], setting.split("=")[1]));
    cluster.addNodes(4, gb(64));
    SimApp gang = job("a", "gang=" + size, rule);

    assertThat(gang.allocate(anywhere(size, gigabytes))).isEmpty();

    assertThat(heldGb(gang)).isZero();
    assertThat(whyWaits(gang)).contains("cannot fit", words);
    assertThat(job("b").allocate(anywhere(4, 64))).hasSize(4);
  }

  @Test
  void atItsTimeoutItGivesItsRoomBackAndLaterTriesAgain() {
    Deque<Container> fillers = fullNodes(4);
    SimApp gang = job("a", "gang=3", "gang.timeout=200ms");
    gang.allocate(anywhere(3, 64));
    long timeouts = metric("GangTimeouts");
    SimApp other = job("b");
    other.allocate(anywhere(1, 64));
    end(fillers, 1);

    Container given = other.await(1).get(0);

    assertThat(metric("GangTimeouts")).isEqualTo(timeouts + 1);
    cluster.finish(given);
    cluster.heartbeatUntil("the gang to hold again", () -> heldGb(gang) > 0);
    end(fillers, 2);
    assertThat(gang.await(3)).hasSize(3);
  }

  @ParameterizedTest(name = "{0} from {1} to {2}")
  @CsvSource({"max-per-host, 2, 3", "max-per-host, 2, none", "max-per-rack, none, 100"})
  void itKeepsWhatItHasGatheredUnderANewCapThatAllowsThat(String cap, String before, String after)
      throws Exception {
    String key = CAPACITY + "root.a.heddle." + cap;
    FIXTURE.configure(Map.of(key, before));
    Deque<Container> fillers = fullNodes(4);
    SimApp gang = job("a", "gang=4");
    gang.allocate(anywhere(4, 32));
    end(fillers, 1);
    SimApp other = job("b");
    other.allocate(anywhere(1, 64));

    FIXTURE.configure(Map.of(key, after));
    gang.allocate(anywhere(4, 32));
    cluster.heartbeatAll();

    assertThat(other.allocate()).isEmpty();
    end(fillers, 1);
    assertThat(gang.allocate()).hasSize(4);
  }

  @ParameterizedTest(name = "{0}={1} by a {2}")
  @CsvSource({
    "nodes.require, lifecycle=on-demand, refresh, 0",
    "nodes.require, lifecycle=on-demand, move, 0",
    "max-per-host, 1, refresh, 1",
    "max-per-host, 1, move, 1"
  })
  void itGivesBackWhatANewRuleForbidsAndKeepsTheRest(
      String rule, String value, String event, int kept) throws Exception {
    Map<String, String> ruled = Map.of(CAPACITY + "root.a.heddle." + rule, value);
    FIXTURE.configure(event.equals("move") ? ruled : Map.of());
    Deque<Container> fillers = fullNodes(5);
    NodeId first = fillers.element().getNodeId();
    List<String> others = fillers.stream().skip(1).map(one -> one.getNodeId().getHost()).toList();
    cluster.admin().setAttribute(others, "lifecycle", "on-demand");
    SimApp gang = job(event.equals("move") ? "b" : "a", "gang=3");
    gang.allocate(anywhere(3, 32));
    end(fillers, 1);
    assertThat(heldGb(gang)).isEqualTo(64);

    if (event.equals("move")) {
      cluster.scheduler().moveApplication(gang.attemptId().getApplicationId(), "a");
    } else {
      FIXTURE.configure(ruled);
    }
    cluster.heartbeatAll();

    assertThat(heldGb(gang)).isEqualTo(32L * kept);
    end(fillers, 4);
    assertThat(gang.await(3)).filteredOn(one -> one.getNodeId().equals(first)).hasSize(kept);
  }

  @Test
  void aMasterMayAskInStepsAndRestateItsCounts() {
    Deque<Container> fillers = fullNodes(6);
    end(fillers, 2);
    SimApp gang = job("a", "gang=4");

    assertThat(gang.allocate(anywhere(1, 64))).isEmpty();
    assertThat(gang.allocate(anywhere(3, 64))).isEmpty();
    assertThat(heldGb(gang)).isZero();
    assertThat(whyWaits(gang)).contains("asked for only 3");
    assertThat(gang.allocate(anywhere(4, 64))).isEmpty();
    assertThat(gang.allocate(anywhere(4, 64))).isEmpty();
    assertThat(heldGb(gang)).isEqualTo(128);
    assertThat(gang.allocate(anywhere(1, 64))).isEmpty();
    assertThat(heldGb(gang)).as("once it wants fewer than the gang").isZero();
    gang.allocate(anywhere(4, 64));
    end(fillers, 4);

    assertThat(gang.allocate(anywhere(4, 64))).as("and no surplus").hasSize(4);
    assertThat(gang.allocate(anywhere(1, 64))).as("later ones come singly").hasSize(1);
  }

  @Test
  void aSmallGangThatFitsAtOncePassesOneThatIsGathering() {
    cluster.addNodes(3, gb(64));
    job("b").allocate(anywhere(2, 40));
    SimApp large = job("a", "gang=2");
    large.allocate(anywhere(2, 48));
    assertThat(metric("GangIdleMB")).isPositive();

    assertThat(job("b", "gang=3").allocate(anywhere(3, 4))).hasSize(3);
  }

  @Test
  void whatGangsHoldIdleStaysWithinTheSetting() throws Exception {
    FIXTURE.configure(Map.of("heddle.scheduler.gangs.max-idle", "0.25"));
    Deque<Container> fillers = fullNodes(8);
    SimApp gang = job("a", "gang=6");
    gang.allocate(anywhere(6, 64));

    end(fillers, 5);
    assertThat(heldGb(gang)).isEqualTo(128);
    end(fillers, 1);

    assertThat(gang.await(6)).hasSize(6);
  }

  @Test
  void aWholeGangThatLosesANodeBeforeItsMasterCallsIsWithheldAgain() {
    Deque<Container> fillers = fullNodes(4);
    SimApp gang = job("a", "gang=2");
    gang.allocate(anywhere(2, 64));
    SimNode lost = cluster.node(fillers.peek().getNodeId());
    end(fillers, 2);

    cluster.remove(List.of(lost));
    assertThat(gang.allocate()).isEmpty();
    end(fillers, 1);

    assertThat(gang.allocate()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"restart", "restart with none running", "new master"})
  void aGangThatWasServedIsNotWaitedForAgain(String event) {
    cluster.addNodes(2, gb(64));
    SimApp gang = managed("a", "gang=3");
    gang.register();
    Deque<Container> running = new ArrayDeque<>(gang.allocate(anywhere(3, 4)));
    cluster.heartbeatAll();
    end(running, event.contains("none") ? 3 : 1);

    if (event.startsWith("restart")) {
      restart(gang);
    } else {
      failMaster(gang);
    }

    assertThat(gang.allocate(anywhere(1, 4))).hasSize(1);
  }

  /**
   * Twelve gangs of random shapes arrive among a stream of small containers, and each runs briefly.
   */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void inARandomHistoryEveryGangComesWholeAndAllRun(long seed) {
    Random dice = new Random(seed);
    cluster.addNodes(6, gb(64));
    SimApp small = job("b");
    List<Container> running = new ArrayList<>(small.allocate(anywhere(100_000, 8)));
    Map<SimApp, ResourceRequest> waiting = new LinkedHashMap<>();
    List<SimApp> all = new ArrayList<>(List.of(small));

    for (int step = 0; all.size() < 13 || !waiting.isEmpty(); step++) {
      assertThat(step).as("steps, with %d gangs left", waiting.size()).isLessThan(3000);
      if (all.size() < 13 && step % 5 == 0) {
        int size = 2 + dice.nextInt(4);
        SimApp gang = job("a", "gang=" + size, "max-per-host=" + (1 + dice.nextInt(3)));
        all.add(gang);
        waiting.put(gang, anywhere(size, 8 << dice.nextInt(3)));
      }
      for (SimApp gang : List.copyOf(waiting.keySet())) {
        List<Container> granted = gang.allocate(ResourceRequest.clone(waiting.get(gang)));
        if (!granted.isEmpty()) {
          assertThat(granted.size()).isEqualTo(waiting.remove(gang).getNumContainers());
          running.addAll(granted);
        }
      }
      running.addAll(small.allocate());
      if (!running.isEmpty()) {
        cluster.finish(running.remove(dice.nextInt(running.size())));
      }
      Books.check(cluster, all);
    }
  }

  @Test
  void aGangThatWasWaitingIsStillOneAfterARestart() {
    Deque<Container> fillers = fullNodes(3);
    SimApp gang = job("a", "gang=2");
    gang.allocate(anywhere(2, 64));
    end(fillers, 1);

    restart(gang);
    assertThat(gang.allocate(anywhere(2, 64))).isEmpty();
    end(fillers, 1);

    assertThat(gang.allocate()).hasSize(2);
  }
}
