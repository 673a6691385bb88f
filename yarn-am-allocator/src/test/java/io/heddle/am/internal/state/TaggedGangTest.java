package io.heddle.am.internal.state;

import static io.heddle.am.internal.state.FakeCluster.group;
import static io.heddle.am.internal.state.FakeCluster.hostsOf;
import static io.heddle.am.internal.state.World.host;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.SharedCap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Gangs that choose their own hosts, under a scheduler that withholds grants until it has all. */
class TaggedGangTest {
  enum Kind {
    RANKED,
    SHARED_CAP,
    PREFERRING
  }

  private final FakeCluster cluster = new FakeCluster(8, 1);
  private final FakeCluster.Master master = cluster.master();
  private List<GroupState> gang = List.of();

  private void request(Kind kind) {
    GroupSpec.Builder chief = group("chief", 1, 8);
    GroupSpec.Builder workers = group("workers", 3, 8);
    SharedCap alone = SharedCap.perHost(1);
    master.gangTag = 4;
    gang =
        switch (kind) {
          case RANKED -> master.together(chief, workers.ranked().maxPerHost(1));
          case SHARED_CAP -> master.together(chief.share(alone), workers.share(alone));
          case PREFERRING -> master.together(chief, workers.preferHosts(List.of(host(1))));
        };
  }

  private List<String> hostsOnceStarted(int seconds) {
    gang.forEach(member -> cluster.settle(seconds, member, State.READY));
    return gang.stream().flatMap(member -> hostsOf(member).stream()).toList();
  }

  @ParameterizedTest
  @EnumSource
  void keepsTheRoomThatComesFreeSlowly(Kind kind) {
    IntStream.range(4, 8).forEach(index -> cluster.up.remove(host(index)));
    cluster.fillAll();
    request(kind);
    cluster.pass(30);

    for (int freed = 1; freed < 4; freed++) {
      int gathered = freed;
      cluster.free(host(freed));
      cluster.pass(1);
      cluster.pass(65, () -> assertThat(master.live).hasSize(gathered));
      assertThat(gang.get(1).explain().text).contains("heddle.gang");
    }
    cluster.free(host(0));

    assertThat(hostsOnceStarted(3)).hasSize(4).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @EnumSource
  void movesToRoomThatStaysFreeOnAnotherHost(Kind kind) {
    cluster.fill(host(3), host(4), host(5), host(6), host(7));
    request(kind);
    cluster.pass(30);
    assertThat(master.live).hasSize(3);

    cluster.free(host(7));

    assertThat(hostsOnceStarted(30)).containsExactlyInAnyOrder(host(0), host(1), host(2), host(7));
  }

  @ParameterizedTest
  @EnumSource
  void takesAnyHostsIfItsOwnStayBusy(Kind kind) {
    cluster.fillAll();
    request(kind);
    cluster.pass(490);

    cluster.free(host(4), host(5), host(6), host(7));

    assertThat(hostsOnceStarted(3)).containsExactlyInAnyOrder(host(4), host(5), host(6), host(7));
  }

  @ParameterizedTest
  @EnumSource
  void findsTheOnlyHostsThatAnswer(Kind kind) {
    IntStream.range(8, 24).forEach(index -> cluster.up.add(host(index)));
    List<String> allowed = List.of(host(2), host(7), host(12), host(22));
    cluster.silent.addAll(cluster.up);
    cluster.silent.removeAll(allowed);
    cluster.fill(host(7), host(12));
    request(kind);
    cluster.pass(120);

    cluster.free(host(7), host(12));

    assertThat(hostsOnceStarted(3)).containsExactlyInAnyOrderElementsOf(allowed);
  }

  @Test
  void asksForNoOtherHostsThanThoseThatItRequires() {
    List<String> required = List.of(host(0), host(1));
    cluster.fill(host(0));
    master.gangTag = 2;
    gang =
        List.of(
            master.request(group("workers", 2, 8).ranked().requireHosts(required).allOrNothing()));
    cluster.pass(490);

    cluster.free(host(0));

    assertThat(hostsOnceStarted(3)).containsExactlyInAnyOrderElementsOf(required);
    assertThat(master.released).isZero();
  }

  @Test
  void keepsItsCapsWhenTheSchedulersChoiceBreaksThem() {
    cluster.silent.addAll(List.of(host(0), host(1), host(2), host(3)));
    master.gangTag = 4;
    gang = List.of(master.request(group("workers", 4, 1).ranked().maxPerHost(1).allOrNothing()));

    assertThat(hostsOnceStarted(90)).containsExactlyInAnyOrder(host(4), host(5), host(6), host(7));
    cluster.pass(5);
    assertThat(master.live).hasSize(4);
  }
}
