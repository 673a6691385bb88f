package io.heddle.opportunistic.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Sample;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PlacerTest {
  private static final Rules RULES =
      new Rules(new Size(512, 1), new Size(8192, 8), false, "", Set.of());
  private static final Size GB = new Size(1024, 1);

  private long now;

  private ClusterView viewOf(long seed, NodeLoad... nodes) {
    ClusterView view = new ClusterView(() -> now, new Random(seed));
    view.learn(new Sample(List.of(nodes), true), List.of(), List.of());
    return view;
  }

  /** A node of 4 GB with a queue limit of 2, holding containers of 1 GB. */
  private static NodeLoad node(String name, String rack, int containers) {
    NodeLoad load =
        new NodeLoad(new Site(name + ":1", name, rack, "", false), new Size(4096, 16), 2);
    for (int i = 0; i < containers; i++) {
      load = load.plus(GB);
    }
    return load;
  }

  private static Ask anywhere(int priority, Size size, int count) {
    return new Ask(new AskKey(priority, 0, size), "*", count, true, null);
  }

  private static List<Placement> place(ClusterView view, Ask... asks) {
    return withoutStandIns(
        view.place(new Placer(AskBook.EMPTY.with(List.of(asks)), RULES, Set.of(), Set.of(), 1000)));
  }

  private static List<Placement> withoutStandIns(List<Placement> placed) {
    return placed.stream().filter(one -> one.intent != Intent.STAND_IN).toList();
  }

  private static List<String> names(List<Placement> placed) {
    return placed.stream()
        .map(one -> one.site.name + (one.intent == Intent.QUEUE ? " queues" : ""))
        .toList();
  }

  @Test
  void idleRoomComesFirstThenTheShortestQueue() {
    ClusterView view = viewOf(1, node("queued", "/r", 5), node("nearly", "/r", 3));

    assertThat(names(place(view, anywhere(1, GB, 2)))).containsExactly("nearly", "nearly queues");
    assertThat(names(place(view, anywhere(1, GB, 9))))
        .containsExactlyInAnyOrder("nearly queues", "queued queues");
  }

  @Test
  void placementsCountAsLoadOnlyUntilTheirCallEnds() {
    ClusterView view = viewOf(1, node("a", "/r", 0));
    List<Placement> first = place(view, anywhere(1, GB, 6));
    assertThat(place(view, anywhere(1, GB, 6))).isEmpty();

    view.settle(first);

    assertThat(place(view, anywhere(1, GB, 6))).hasSize(6);
  }

  @Test
  void smallContainersDoNotTakeTheGapThatAMoreUrgentOneWaitsFor() {
    Size whole = new Size(4096, 1);

    assertThat(place(viewOf(1, node("a", "/r", 3)), anywhere(1, whole, 1), anywhere(2, GB, 1)))
        .isEmpty();
    assertThat(place(viewOf(1, node("a", "/r", 3)), anywhere(1, whole, 1), anywhere(1, GB, 1)))
        .hasSize(1);
    // One that no node could ever hold blocks nothing.
    assertThat(
            place(
                viewOf(1, node("a", "/r", 3)),
                anywhere(1, new Size(8192, 1), 1),
                anywhere(2, GB, 1)))
        .hasSize(1);
  }

  @Test
  void standInsTakeOnlyIdleRoomThatNothingElseWants() {
    AskBook book = AskBook.EMPTY.with(List.of(anywhere(1, GB, 1), anywhere(2, GB, 2)));

    assertThat(
            viewOf(1, node("a", "/r", 0)).place(new Placer(book, RULES, Set.of(), Set.of(), 1000)))
        .extracting(one -> one.key.priority + " " + one.intent)
        .containsExactly("1 RUN", "2 RUN", "2 RUN", "1 STAND_IN");
  }

  @Test
  void anOldReportIsGoodForRunningButNotForQueueing() {
    ClusterView view = viewOf(1, node("a", "/r", 3));
    now += Placer.MAX_AGE_TO_QUEUE_MILLIS + 1;

    assertThat(names(place(view, anywhere(1, GB, 3)))).containsExactly("a");
  }

  @Test
  void aNodeThatDrainsIsOfferedWhatItHasProbablyFreed() {
    ClusterView view = viewOf(1, node("a", "/r", 6));
    now += 1000;
    Grant granted = new Grant(anywhere(1, GB, 1).key, "a:1", "a", "/r");
    // Full again after three grants, so three ended in that second.
    view.learn(
        new Sample(List.of(node("a", "/r", 6)), true), List.of(), Collections.nCopies(3, granted));
    assertThat(place(view, anywhere(1, GB, 9))).isEmpty();

    now += 1000;

    assertThat(place(view, anywhere(1, GB, 9))).hasSize(3);
  }

  @Test
  void partialSamplesAddUpUntilTheyAge() {
    ClusterView view = viewOf(1, node("first", "/r", 0));
    now += ClusterView.KEEP_MILLIS;
    view.learn(new Sample(List.of(node("second", "/r", 0)), false), List.of(), List.of());
    now += 1;
    view.learn(new Sample(List.of(node("third", "/r", 0)), false), List.of(), List.of());

    assertThat(names(place(view, anywhere(1, GB, 12)))).hasSize(8).containsOnly("second", "third");
  }

  @Test
  void viewsOfTheSameSampleBreakTiesDifferently() {
    NodeLoad[] nodes =
        IntStream.range(0, 50).mapToObj(i -> node("n" + i, "/r", 0)).toArray(NodeLoad[]::new);

    Set<String> chosen = new HashSet<>();
    for (int seed = 0; seed < 20; seed++) {
      chosen.addAll(names(place(viewOf(seed, nodes), anywhere(1, GB, 1))));
    }

    assertThat(chosen).hasSizeGreaterThan(10);
  }

  @Property(seed = "14", tries = 500)
  void aStrictOfferKeepsEveryCapAndLeavesNothingThatCouldBePlaced(@ForAll long seed) {
    Random random = new Random(seed);
    AskKey key = new AskKey(1, 0, GB);
    Map<String, Integer> left = new HashMap<>();
    Map<String, NodeLoad> loads = new HashMap<>();
    Set<String> blacklist = Set.of("n" + random.nextInt(24), "/r" + random.nextInt(8));
    for (int i = 0; i < 12; i++) {
      loads.put("n" + i, node("n" + i, "/r" + i % 3, random.nextInt(7)));
      left.put("n" + i, random.nextInt(4));
      left.put("/r" + i % 3, random.nextInt(7));
    }
    left.put("*", 1 + random.nextInt(15));
    List<Ask> offer = new ArrayList<>();
    left.forEach(
        (place, count) -> offer.add(new Ask(key, place, count, place.startsWith("n"), null)));

    List<Placement> placed =
        viewOf(seed, loads.values().toArray(NodeLoad[]::new))
            .place(new Placer(AskBook.EMPTY.with(offer), RULES, blacklist, Set.of(), 1000));

    Predicate<Site> open =
        site ->
            Stream.of(site.name, site.rack, "*")
                    .allMatch(place -> left.get(place) > 0 && !blacklist.contains(place))
                && loads.get(site.name).queueWith(GB) != NodeLoad.NO_ROOM;
    for (Placement one : withoutStandIns(placed)) {
      int shortest =
          loads.values().stream()
              .filter(load -> open.test(load.site))
              .mapToInt(load -> load.queueWith(GB))
              .min()
              .orElseThrow();
      assertThat(one.site).matches(open);
      assertThat(loads.get(one.site.name).queueWith(GB)).isEqualTo(shortest);
      loads.compute(one.site.name, (name, load) -> load.plus(GB));
      Stream.of(one.site.name, one.site.rack, "*")
          .forEach(place -> left.merge(place, -1, Integer::sum));
    }
    assertThat(loads.values()).noneMatch(load -> open.test(load.site));
    // Stand-ins keep the caps of hosts and racks even if all are recorded.
    left.put("*", Integer.MAX_VALUE);
    for (Placement one : placed.subList(withoutStandIns(placed).size(), placed.size())) {
      assertThat(one.site).matches(open);
      assertThat(loads.get(one.site.name).queueWith(GB)).isZero();
      loads.compute(one.site.name, (name, load) -> load.plus(GB));
      Stream.of(one.site.name, one.site.rack).forEach(place -> left.merge(place, -1, Integer::sum));
    }
  }
}
