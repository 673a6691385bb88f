package io.heddle.tools.autoscale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.autoscale.Hosts.Mark;
import io.heddle.tools.autoscale.Program.End;
import io.heddle.tools.autoscale.Program.Result;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.scaling.HostKind;
import io.heddle.tools.scaling.Scaler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Stories on a fake clock. Looks are ten seconds apart. */
class LoopTest {
  private static final int MOST = 5;

  private final FakeCluster cluster = new FakeCluster();
  private final List<String> calls = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private Predicate<String> fails = call -> false;
  private Predicate<String> hangs = call -> false;
  private Predicate<String> keep = host -> false;
  private Result failure = Result.FAILED;
  private boolean diskFull;
  private boolean diesInCommand;
  private JsonNode saved = new State().toJson();
  private long now = 1_000_000;
  private Loop loop = start();

  private Program program(String name) {
    return (hosts, environment) -> {
      String call = name + " " + String.join(" ", hosts);
      calls.add(call);
      if (diesInCommand) {
        throw new IllegalStateException("killed");
      }
      End end = new End(fails.test(call) ? failure : Result.SUCCEEDED, "ended");
      return () -> hangs.test(call) ? Optional.empty() : Optional.of(end);
    };
  }

  private Loop start() {
    State state = State.of(saved);
    return new Loop(
        new Loop.Choices(
            new Scaler(0, MOST, Duration.ZERO),
            new HostNames("w%d", MOST),
            Duration.ofMinutes(15),
            host -> keep.test(host),
            program("add"),
            program("remove")),
        cluster,
        state,
        () -> {
          if (diskFull && !state.toJson().equals(saved)) {
            throw new ClusterException("cannot write");
          }
          saved = state.toJson();
        },
        log::add);
  }

  private void pass(int seconds) {
    for (long end = now + seconds * 1000L; now < end; now += 10_000) {
      loop.look(now);
    }
  }

  private void need(int hosts, int seconds) {
    cluster.wanted = hosts;
    pass(seconds);
  }

  @Test
  void growsShrinksAndGivesAnOldNameBackUnmarked() {
    need(2, 120);
    cluster.join("w1", "W2.example.org");
    need(2, 20);
    cluster.busy.add("W2.example.org");
    need(1, 40);

    assertThat(calls).containsExactly("add w1 w2", "remove w1");
    assertThat(cluster.marks).as("its machine may still be up").containsOnlyKeys("w1");

    pass(70);
    need(2, 10);
    cluster.join("w1");
    pass(1200);

    assertThat(calls).containsExactly("add w1 w2", "remove w1", "add w1");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void aHostThatTheProviderNamesEndsAnOrderAndKeepsItsName() {
    need(1, 10);
    cluster.join("ip-10-0-0-7");
    need(2, 10);

    assertThat(calls).containsExactly("add w1", "add w2");
  }

  @Test
  void anOldHostThatComesBackIsNotTakenForTheOrderedOne() {
    cluster.join("old");
    need(1, 10);
    cluster.present.clear();
    need(2, 10);
    cluster.join("old");
    need(3, 10);

    assertThat(calls).containsExactly("add w1 w2");
  }

  @Test
  void aHostIsBootingUntilItHasItsLabel() {
    cluster.kind = new HostKind("gpu", Map.of(), Map.of(), "");
    need(1, 10);
    cluster.join("w1");
    pass(300);
    cluster.present.put("w1", cluster.kind);
    pass(1200);

    assertThat(calls).containsExactly("add w1");
    assertThat(log).contains("w1 has joined");
  }

  @Test
  void aHostWithOtherAttributesEndsItsOrderOnceItGetsWork() {
    cluster.kind = new HostKind("", Map.of(), Map.of("zone", "a"), "");
    need(1, 10);
    cluster.join("w1");
    pass(60);
    assertThat(log).doesNotContain("w1 has joined");

    cluster.busy.add("w1");
    pass(10);

    assertThat(log).contains("w1 has joined");
  }

  @Test
  void ordersNothingTwiceIfKilledInTheCommandAndNothingThatItCannotNote() {
    pass(10);
    diskFull = true;
    assertThatThrownBy(() -> need(2, 10)).hasMessage("cannot write");
    assertThat(calls).isEmpty();

    diskFull = false;
    diesInCommand = true;
    assertThatThrownBy(() -> pass(10)).hasMessage("killed");
    diesInCommand = false;
    loop = start();
    pass(800);

    assertThat(calls).containsExactly("add w1 w2");
  }

  @Test
  void aFailedOrderIsMadeAgainForOneHostEverMoreSeldom() {
    fails = call -> true;
    need(2, 600);

    // After pauses of 10, 20, 40, 80 and 160 s, each noticed at the next look.
    assertThat(calls)
        .containsExactly("add w1 w2", "add w1", "add w2", "add w3", "add w3", "add w4");
  }

  @Test
  void oneDeadMachineOfAPoolDoesNotKeepTheOthersOff() {
    fails = call -> call.contains("w1");
    need(3, 120);

    assertThat(calls).containsExactly("add w1 w2 w3", "add w1", "add w2", "add w3 w4");
  }

  @Test
  void aProviderThatCannotFillTheWholeOrderFillsPartOfIt() {
    fails = call -> call.split(" ", -1).length > 3;
    need(3, 120);

    assertThat(calls).containsExactly("add w1 w2 w3", "add w1", "add w2 w3");
  }

  @Test
  void whatAFailedCommandMayHaveStartedIsRemovedUnlessItJoins() {
    fails = call -> call.startsWith("add");
    need(2, 10);
    cluster.join("w1");
    need(1, 300);
    loop = start();
    pass(700);

    assertThat(calls).containsExactly("add w1 w2", "remove w2");
  }

  @Test
  void aMachineThatNeverJoinedIsTriedLast() {
    need(1, 1100);
    cluster.join("w2");
    need(2, 10);

    assertThat(calls).containsExactly("add w1", "add w2", "remove w1", "add w3");
  }

  @Test
  void aKilledOrderStandsUntilItsTimeIsUpAndIsThenClearedAway() {
    fails = call -> true;
    failure = Result.KILLED;
    need(1, 890);
    assertThat(calls).containsExactly("add w1");

    pass(300);

    assertThat(calls).containsExactly("add w1", "add w2", "remove w1", "remove w1", "remove w1");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void aHangingRemovalHoldsUpNoOrderButCountsAsAHost() {
    hangs = call -> call.startsWith("remove");
    cluster.join("w1", "w2");
    need(0, 60);
    need(9, 60);

    assertThat(calls).containsExactly("remove w1 w2", "add w3 w4 w5");
    assertThat(log).containsOnlyOnce("more hosts are needed, but --max-hosts is 5");
  }

  @Test
  void aRemovalThatFailsIsTriedHostByHostAndAfterARestart() {
    fails = call -> call.contains("a");
    cluster.join("a", "b");
    need(0, 600);
    assertThat(calls).startsWith("remove a b", "remove a", "remove b").containsOnlyOnce("remove b");
    assertThat(cluster.marks).containsOnlyKeys("a");

    calls.clear();
    fails = call -> false;
    loop = start();
    pass(100);

    assertThat(calls).containsExactly("remove a");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void aMarkIsFollowedUpEvenIfTheStateIsLost() {
    cluster.join("draining");
    cluster.marks.putAll(
        Map.of(
            "draining",
            Mark.AUTOSCALE,
            "decommissioned",
            Mark.AUTOSCALE,
            "vanished",
            Mark.AUTOSCALE));
    cluster.gone.add("decommissioned");
    pass(590);
    assertThat(calls).containsExactly("remove draining", "remove decommissioned");

    pass(200);

    assertThat(calls).endsWith("remove vanished");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void leavesAloneWhatAnOperatorMarkedOrKeepsAndNamesLikeOptions() {
    keep = "core"::equals;
    cluster.join("repair", "core", "-rf");
    cluster.marks.putAll(
        Map.of("repair", Mark.OPERATOR, "w1", Mark.OPERATOR, "core", Mark.AUTOSCALE));
    need(0, 2000);
    assertThat(calls).isEmpty();
    assertThat(cluster.marks).containsOnlyKeys("repair", "w1");
    assertThat(log).containsOnlyOnce("1 host that an operator marked could go: repair");

    need(3, 60);

    assertThat(calls).containsExactly("add w2");
  }

  @Test
  void dataNodesStayAndNoHostGoesWhileHdfsCannotListThem() {
    cluster.hdfs =
        () -> {
          throw new ClusterException("safe mode");
        };
    cluster.join("task", "Core1.example.org", "core2", "core22");
    cluster.marks.put("core2", Mark.AUTOSCALE);
    need(0, 2000);
    assertThat(calls).isEmpty();
    assertThat(log).filteredOn(line -> line.contains("safe mode")).hasSize(1);

    cluster.hdfs = () -> Set.of("core1", "core2.example.org");
    need(0, 2000);
    assertThat(cluster.present).containsOnlyKeys("Core1.example.org", "core2");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void aDataNodeStaysThoughHdfsKnowsItInAnotherDomain() {
    cluster.hdfs = () -> Set.of("core.data.example.org", "10.0.0.1");
    cluster.join("core.admin.example.org", "10.0.0.1", "10.0.0.2");
    need(0, 200);

    assertThat(cluster.present).containsOnlyKeys("core.admin.example.org", "10.0.0.1");
  }

  @Test
  void aRemovalThatHasFailedIsNotTriedAgainOnAHostThatIsToStay() {
    fails = call -> true;
    cluster.join("a", "b");
    need(0, 20);
    assertThat(calls).isEmpty();
    pass(10);
    assertThat(calls).containsExactly("remove a b");
    cluster.hdfs =
        () -> {
          throw new ClusterException("safe mode");
        };
    pass(600);
    assertThat(calls).hasSize(1);

    cluster.hdfs = () -> Set.of("a");
    fails = call -> false;
    pass(600);

    assertThat(calls).containsExactly("remove a b", "remove b");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void anOrderedHostThatVanishesIsRemovedUnlessAnOperatorMarkedIt() {
    cluster.join("foreign");
    need(3, 10);
    cluster.join("w1", "w2");
    pass(10);
    cluster.present.clear();
    cluster.marks.put("w2", Mark.OPERATOR);
    need(0, 590);
    assertThat(calls).containsExactly("add w1 w2");

    pass(2000);

    assertThat(calls).containsExactly("add w1 w2", "remove w1");
  }

  @Test
  void aHostThatIsBackInUseAfterAFailedRemovalStays() {
    fails = call -> true;
    cluster.join("a");
    need(0, 30);
    cluster.join("a");
    cluster.marks.put("a", Mark.WITHDRAWN);
    cluster.busy.add("a");
    pass(600);

    assertThat(calls).containsExactly("remove a");
    assertThat(cluster.marks).isEmpty();
  }

  @Test
  void afterAFailoverItWaitsForTheHostsButNotForEver() {
    cluster.join("a", "b", "c");
    need(3, 10);
    cluster.down = true;
    assertThatThrownBy(() -> pass(10)).hasMessage("no answer");
    cluster.down = false;
    cluster.activeSince++;
    cluster.present.clear();
    pass(50);
    cluster.join("a", "b");
    loop = start();
    pass(70);
    assertThat(calls).isEmpty();

    pass(10);

    assertThat(calls).containsExactly("add w1");
  }

  @Test
  void amongRestartsFailoversAndFailuresNoMachineIsDoubledLeftOverOrLostAtWork() {
    for (int seed = 0; seed < 40; seed++) {
      new LoopTest().randomStory(new Random(seed));
    }
  }

  private void randomStory(Random dice) {
    Set<String> machines = new HashSet<>();
    Deque<String> booting = new ArrayDeque<>();
    for (int look = 0; look < 600; look++) {
      boolean calm = look >= 300;
      boolean failing = !calm && dice.nextInt(4) == 0;
      fails = call -> failing;
      cluster.wanted = calm ? 0 : dice.nextInt(15) == 0 ? dice.nextInt(8) : cluster.wanted;
      cluster.busy.removeIf(host -> calm || dice.nextInt(6) == 0);
      cluster.present.keySet().stream()
          .filter(host -> !calm && !cluster.marks.containsKey(host) && dice.nextInt(6) == 0)
          .forEach(cluster.busy::add);
      if (!booting.isEmpty() && dice.nextInt(3) == 0) {
        cluster.join(booting.remove());
      }
      if (!calm && dice.nextInt(40) == 0) {
        cluster.activeSince++;
        cluster.marks.keySet().removeIf(host -> dice.nextBoolean());
      }
      loop = !calm && dice.nextInt(10) == 0 ? start() : loop;
      calls.clear();
      pass(10);
      for (String call : failing ? List.<String>of() : calls) {
        List<String> words = List.of(call.split(" ", -1));
        List<String> hosts = words.subList(1, words.size());
        if (call.startsWith("add")) {
          assertThat(machines).doesNotContainAnyElementsOf(hosts);
          machines.addAll(hosts);
          booting.addAll(hosts);
        } else {
          assertThat(cluster.present.keySet()).doesNotContainAnyElementsOf(hosts);
          hosts.forEach(machines::remove);
          booting.removeAll(hosts);
        }
      }
      assertThat(machines).hasSizeLessThanOrEqualTo(MOST);
    }
    assertThat(log).anyMatch(line -> line.startsWith("remove"));
    assertThat(machines).isEmpty();
    assertThat(cluster.marks).isEmpty();
  }
}
