package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups that grow and move in a queue whose parent may have 8 GB of an idle cluster's 32. */
class GrowthAndMovesTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  @TempDir Path folder;
  private SimCluster cluster;
  private Framework framework;

  static List<Scheme> schemes() {
    return List.of(Scheme.SINGLE, Scheme.FAIR, Scheme.HEDDLE);
  }

  private void start(Scheme scheme) throws IOException {
    Path allocations =
        Files.writeString(
            folder.resolve("fair.xml"),
            "<allocations><queue name='p'><maxResources>8192 mb,100 vcores</maxResources>"
                + "<queue name='x'/></queue></allocations>");
    cluster =
        SimCluster.builder(scheme)
            .set("yarn.scheduler.fair.allocation.file", allocations)
            .set(ROOT + "queues", "p,default")
            .set(ROOT + "default.capacity", 75)
            .set(ROOT + "p.capacity", 25)
            .set(ROOT + "p.maximum-capacity", 25)
            .set(ROOT + "p.queues", "x")
            .set(ROOT + "p.x.capacity", 100)
            .set(ROOT + "p.x.user-limit-factor", 10)
            .start();
    cluster.addNodes(4, wholeHost());
    framework = new Framework(cluster, "root.p.x", BRISK);
  }

  @AfterEach
  void stop() {
    framework.close();
    cluster.close();
  }

  private void runUntilItHas(ContainerGroup group, int count) {
    framework.runUntil(count + " " + group.name(), () -> group.containers().size() == count);
  }

  /** Long enough for an elastic group to look for room, and ask for it. */
  private void letItLookForRoom() {
    long until = System.nanoTime() + BRISK.multipliedBy(25).toNanos();
    framework.runUntil("two looks", () -> System.nanoTime() - until > 0);
  }

  private ContainerGroup grownTo(int count, GroupSpec.Builder spec) {
    ContainerGroup group = framework.request(spec.growTo(16));
    runUntilItHas(group, count);
    letItLookForRoom();
    return group;
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void growthLeavesTheRoomOfAnotherGroupsReplacement(Scheme scheme) throws IOException {
    start(scheme);
    ContainerGroup stores = framework.request(group("stores", 2).keepTrying());
    Container store = framework.fill(stores).get(0);
    ContainerGroup trainers = grownTo(6, group("trainers", 2));

    framework.end(store, 1);

    runUntilItHas(stores, 2);
    assertThat(trainers.containers()).hasSize(6);
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void growthLeavesTheRoomOfAGangThatStartsAgain(Scheme scheme) throws IOException {
    start(scheme);
    ContainerGroup gang = framework.request(group("gang", 4).allOrNothing().restartTogether());
    List<Container> first = framework.fill(gang);
    grownTo(4, group("helpers", 1));

    framework.end(first.get(0), 1);

    runUntilItHas(gang, 4);
    assertThat(gang.containers()).doesNotContainAnyElementsOf(first);
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void aLostRankComesBackBeforeANewOne(Scheme scheme) throws IOException {
    start(scheme);
    ContainerGroup trainers = grownTo(8, group("trainers", 2).ranked());

    framework.end(
        trainers.containers().stream().filter(one -> trainers.rankOf(one) == 0).findAny().get(), 1);

    runUntilItHas(trainers, 8);
    assertThat(trainers.containers().stream().map(trainers::rankOf))
        .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7);
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void aSuccessorComesBeforeGrowth(Scheme scheme) throws IOException {
    start(scheme);
    ContainerGroup other = framework.request(group("other", 1));
    framework.fill(other);
    ContainerGroup trainers = grownTo(7, group("trainers", 2).ranked());
    Container old = trainers.containers().get(0);
    trainers.replace(old.getId());
    letItLookForRoom();

    other.resize(0);

    framework.runUntil("the move", () -> framework.released.contains(old));
    assertThat(trainers.containers()).doesNotContain(old).hasSizeGreaterThanOrEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSuccessorThatFailsToLaunchIsAskedForAgainAndRestartsNothing(boolean ranked)
      throws IOException {
    start(Scheme.HEDDLE);
    AtomicInteger launches = new AtomicInteger();
    GroupSpec.Builder spec = group("gang", 3).allOrNothing().restartTogether();
    ContainerGroup gang =
        framework.allocator.request(
            (ranked ? spec.ranked() : spec).build(),
            (group, container) -> {
              if (launches.incrementAndGet() == 4) {
                throw new IllegalStateException("the launch fails");
              }
              cluster.launch(container);
            });
    List<Container> first = framework.fill(gang);

    gang.replace(first.get(0).getId());

    framework.runUntil("the second successor", () -> launches.get() >= 5);
    framework.runOn();
    assertThat(gang.containers()).hasSize(3).contains(first.get(1), first.get(2));
    assertThat(launches).hasValue(5);
  }

  @Test
  void anAgentOnEveryHostHasNowhereToMove() throws IOException {
    start(Scheme.HEDDLE);
    ContainerGroup agents =
        framework.request(GroupSpec.onEveryHost("agents", Resource.newInstance(1024, 1)));
    Container agent = framework.fill(agents).get(0);

    assertThat(agents.replace(agent.getId())).isFalse();

    framework.runOn();
    assertThat(agents.containers()).contains(agent);
  }
}
