package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.state.FakeCluster.Master;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A group with a random choice of options, under random calls and changes of the cluster. */
class MixedFeaturesTest {
  private static final int HOSTS = 12;

  private final List<String> history = new ArrayList<>();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("heddle.test.seeds", 200));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void groupComesToRestWithEachRankOnceAndNothingLeaked(int seed) {
    Random random = new Random(seed * 7919L * 7919);
    FakeCluster cluster = new FakeCluster(HOSTS, seed);
    Master master = cluster.master();
    GroupState group = master.request(spec(random));
    try {
      for (int step = 0; step < 40; step++) {
        upset(cluster, master, group, random);
        cluster.pass(random.nextInt(4), () -> check(group));
      }
      cluster.taken.clear();
      master.slowToLaunch = false;
      cluster.pass(400, () -> check(group));

      assertThat(group.state()).as(group.explain().text).isEqualTo(State.READY);
      assertThat(group.replacements.all()).isEmpty();
      assertThat(group.containers()).containsExactlyInAnyOrderElementsOf(master.live.values());
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(e + " after " + history, e);
    }
  }

  private GroupSpec.Builder spec(Random random) {
    Duration never = Duration.ofDays(1);
    GroupSpec.Builder spec = group("workers", 3, 2).deadline(never).shortfallGrace(never);
    spec.maxRounds(1000).excludeFailingHosts(3, Duration.ofSeconds(30));
    maybe(random, "ranked", spec::ranked);
    maybe(random, "previous", spec::preferPreviousHost);
    maybe(random, "elastic", () -> spec.growTo(5));
    maybe(random, "capped", () -> spec.maxPerHost(1));
    maybe(random, "gang", spec::allOrNothing);
    maybe(random, "together", spec::restartTogether);
    maybe(random, "service", spec::keepTrying);
    maybe(random, "onSuccess", spec::restartOnSuccess);
    maybe(random, "adoptAll", spec::adoptAll);
    return spec;
  }

  private void maybe(Random random, String name, Runnable option) {
    if (random.nextInt(5) < 2) {
      history.add(name);
      option.run();
    }
  }

  private void upset(FakeCluster cluster, Master master, GroupState group, Random random) {
    List<Container> running = group.containers();
    int kind = running.isEmpty() ? random.nextInt(6) : random.nextInt(14);
    int number = random.nextInt(6);
    Container one = running.isEmpty() ? null : running.get(random.nextInt(running.size()));
    history.add(kind + ":" + (kind < 6 ? number : rankOf(one)));
    switch (kind) {
      case 0 -> cluster.fillAll();
      case 1 -> cluster.taken.clear();
      case 2 -> master.slowToLaunch = !master.slowToLaunch;
      case 3 -> group.resize(number);
      case 4 -> master.allocator.onResourceManagerRestart();
      case 5 -> master.inherit("workers", World.host(random.nextInt(HOSTS)), number);
      case 6 -> group.release(one.getId());
      case 7 -> master.end(one, 0);
      case 8 -> master.end(one, ContainerExitStatus.PREEMPTED);
      case 9, 10 -> master.end(one, 1);
      default -> group.replace(one.getId());
    }
  }

  private static int rankOf(Container container) {
    return RequestIds.rankIn(container.getAllocationRequestId());
  }

  private static void check(GroupState group) {
    assertThat(group.missing()).isNotNegative();
    if (group.rules.ranked) {
      assertThat(group.counted())
          .map(grant -> grant.rank)
          .doesNotHaveDuplicates()
          .allMatch(group.ranks::isWanted);
    }
    if (group.rules.maxPerHost == 1) {
      assertThat(hostsOf(group)).doesNotHaveDuplicates();
    }
  }
}
