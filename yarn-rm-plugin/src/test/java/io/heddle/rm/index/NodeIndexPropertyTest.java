package io.heddle.rm.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.score.PackScorer;
import io.heddle.rm.score.SpreadScorer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Random histories of the index, checked after every step against a search of all nodes. */
class NodeIndexPropertyTest {
  private static final long[] SIZES = {16, 32, 64};

  @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
  void agreesWithBruteForce(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 3) int types,
      @ForAll @IntRange(min = 0, max = 2) int policy,
      @ForAll @IntRange(min = 1, max = 200) int nodes) {
    History history = new History(seed, types, policy, nodes);
    for (int step = 0; step < 150; step++) {
      history.change();
      history.checkFitting(history.request(24));
      history.checkClosest(history.request(80));
    }
  }

  /** So many nodes and shapes that misses are remembered, and their bits given up and reused. */
  @Property(tries = 4, seed = "2", shrinking = ShrinkingMode.OFF)
  void rememberedMissesNeverHideANode(
      @ForAll long seed, @ForAll @IntRange(min = 0, max = 2) int policy) {
    History history = new History(seed, 3, policy, 700);
    for (int step = 0; step < 1500; step++) {
      history.change();
      history.checkFitting(history.request(64));
    }
  }

  @Property(tries = 30, seed = "3", shrinking = ShrinkingMode.OFF)
  void anOpenIteratorStillFindsEveryNodeThatStayedPut(@ForAll long seed) {
    History history = new History(seed, 2, 0, 100);
    long[] request = {1, 1};
    List<Node> expected = history.fitting(request, node -> true);
    List<Node> offered = new ArrayList<>();
    Iterator<Node> offer = history.index.fitting(request, node -> true);
    while (offer.hasNext()) {
      offered.add(offer.next());
      expected.remove(history.change());
    }
    assertThat(offered).containsAll(expected);
  }

  /** The screen refuses by cohort, and by a state that only an update changes. */
  @Property(tries = 40, seed = "4", shrinking = ShrinkingMode.OFF)
  void skippedCohortsAndKeptRefusalsNeverHideANode(
      @ForAll long seed, @ForAll @IntRange(min = 0, max = 2) int policy) {
    History history = new History(seed, 2, policy, 300);
    long[] request = history.request(16);
    Predicate<Node> eligible =
        node -> !node.state.cohort().equals(1) && node.state.used(0) % 12 == 0;
    Refusals kept = new Refusals();
    Screen<Node> screen =
        new Screen<>() {
          private boolean byCohort;

          @Override
          public boolean admits(Node node) {
            byCohort = node.state.cohort().equals(1);
            return eligible.test(node);
          }

          @Override
          public boolean refusedCohort() {
            return byCohort;
          }

          @Override
          public Refusals refusals() {
            return kept;
          }
        };
    for (int step = 0; step < 60; step++) {
      history.change();
      assertThat(History.drain(history.index.fitting(request, screen)))
          .isEqualTo(History.drain(history.index.fitting(request, eligible::test)));
      history.checkFitting(request);
    }
  }

  private static final class Node {
    final NodeState state;
    boolean open;
    long arrival = -1;

    Node(int types) {
      state = new NodeState(types);
    }
  }

  private static final class History {
    final Random random;
    final int types;
    final Scorer scorer;
    final NodeIndex<Node> index;
    final List<Node> nodes = new ArrayList<>();
    final int cohorts;
    final int scores;
    long arrivals;

    History(long seed, int types, int policy, int count) {
      this.random = new Random(seed);
      this.types = types;
      cohorts = new int[] {1, 1, 3, 2 * NodeIndex.MOST_COHORTS}[random.nextInt(4)];
      scores = random.nextBoolean() ? 1 : 3;
      double[] weights = random.ints(types, 1, 4).asDoubleStream().toArray();
      scorer =
          policy == 0 ? new SpreadScorer(weights) : new PackScorer(weights, policy == 1 ? 1 : 0.75);
      index = new NodeIndex<>(types, scorer);
      for (int i = 0; i < count; i++) {
        nodes.add(new Node(types));
        refill(nodes.get(i));
      }
    }

    Node change() {
      Node node = nodes.get(random.nextInt(nodes.size()));
      if (random.nextInt(8) == 0) {
        index.remove(node);
        node.open = false;
        node.arrival = -1;
      } else {
        refill(node);
      }
      return node;
    }

    void refill(Node node) {
      boolean empty = random.nextInt(40) == 0;
      for (int type = 0; type < types; type++) {
        long total = type == 2 && random.nextBoolean() ? 0 : SIZES[random.nextInt(SIZES.length)];
        // Coarse amounts make ties. A few nodes are overcommitted.
        long used = empty ? 0 : 4L * random.nextInt((int) total / 4 + 2);
        long killable = random.nextInt(10) == 0 ? used / 2 : 0;
        node.state.set(type, total, used, killable, random.nextInt(5) == 0 ? 8 : 0);
      }
      node.state.setOverloaded(random.nextInt(10) == 0);
      node.state.setCohort(random.nextInt(cohorts));
      node.state.setPluginScore(random.nextInt(scores));
      node.open = random.nextInt(10) > 0;
      if (node.arrival < 0) {
        node.arrival = arrivals++;
      }
      index.update(node, node.state, node.open);
    }

    long[] request(int largest) {
      long[] request = random.longs(types, 0, largest).toArray();
      if (types == 3 && random.nextBoolean()) {
        request[2] = 0;
      }
      return request;
    }

    Predicate<Node> someFilter() {
      int skipped = random.nextInt(10);
      return node -> node.arrival % 5 != skipped;
    }

    List<Node> fitting(long[] request, Predicate<Node> eligible) {
      return nodes.stream()
          .filter(node -> node.open && eligible.test(node) && shortfall(node, request) == 0)
          .sorted(
              Comparator.comparing((Node node) -> node.state.isOverloaded())
                  .thenComparingDouble(node -> node.state.pluginScore())
                  .thenComparing(node -> !preferred(node, request))
                  .thenComparingDouble(node -> scorer.group(node.state))
                  .thenComparingDouble(node -> scorer.score(node.state))
                  .thenComparingDouble(node -> node.state.opportunisticShare())
                  .thenComparingDouble(node -> scorer.tieBreak(node.state))
                  .thenComparingLong(node -> node.arrival))
          .collect(Collectors.toList());
    }

    void checkFitting(long[] request) {
      Predicate<Node> eligible = someFilter();
      List<Node> expected = fitting(request, eligible);
      List<Node> offered = drain(index.fitting(request, eligible::test));

      List<Node> among = nodes.stream().filter(eligible).collect(Collectors.toList());
      Collections.shuffle(among, random);
      assertThat(drain(index.fittingAmong(among, request))).isEqualTo(offered);
      assertThat(among.stream().filter(node -> index.fits(node, request)).count())
          .isEqualTo(expected.size());

      if (!offered.isEmpty() && !expected.isEmpty()) {
        Node first = offered.get(0);
        checkOvertaking(first, expected, request);
        expected.remove(first);
        expected.add(0, first);
      }
      assertThat(offered).as(Arrays.toString(request)).isEqualTo(expected);
    }

    /** A node leaves its place only to come first, from nearby, and for a reason. */
    void checkOvertaking(Node first, List<Node> order, long[] request) {
      assertThat(order.indexOf(first)).isBetween(0, LeastHarmFirst.WINDOW - 1);
      double harm = scorer.harm(first.state, request);
      for (Node overtaken : order.subList(0, order.indexOf(first))) {
        assertThat(first.state.isOverloaded()).isEqualTo(overtaken.state.isOverloaded());
        assertThat(first.state.pluginScore()).isEqualTo(overtaken.state.pluginScore());
        assertThat(preferred(first, request)).isEqualTo(preferred(overtaken, request));
        assertThat(harm).isLessThanOrEqualTo(scorer.harm(overtaken.state, request));
        if (harm == scorer.harm(overtaken.state, request)) {
          assertThat(scorer.score(first.state)).isEqualTo(scorer.score(overtaken.state));
          assertThat(first.state.wouldKillOpportunistic(request)).isFalse();
          assertThat(overtaken.state.wouldKillOpportunistic(request)).isTrue();
        }
      }
    }

    void checkClosest(long[] request) {
      Predicate<Node> eligible = someFilter();
      List<Node> large =
          nodes.stream()
              .filter(node -> node.open && eligible.test(node) && largeEnough(node, request))
              .collect(Collectors.toList());
      Node closest = index.closestToFitting(request, new long[request.length], eligible::test);
      if (large.isEmpty()) {
        assertThat(closest).isNull();
      } else {
        assertThat(closest).isIn(large);
        assertThat(shortfall(closest, request))
            .isEqualTo(large.stream().mapToDouble(n -> shortfall(n, request)).min().getAsDouble());
      }
    }

    boolean preferred(Node node, long[] request) {
      for (int type = 0; type < types; type++) {
        if (request[type] > scorer.preferredRoom(node.state, type)) {
          return false;
        }
      }
      return !node.state.isOverloaded();
    }

    boolean largeEnough(Node node, long[] request) {
      for (int type = 0; type < types; type++) {
        if (request[type] > node.state.total(type)) {
          return false;
        }
      }
      return true;
    }

    double shortfall(Node node, long[] request) {
      double sum = 0;
      for (int type = 0; type < types; type++) {
        if (request[type] > node.state.room(type)) {
          sum += (double) (request[type] - node.state.room(type)) / request[type];
        }
      }
      return sum;
    }

    static List<Node> drain(Iterator<Node> offer) {
      List<Node> all = new ArrayList<>();
      offer.forEachRemaining(all::add);
      return all;
    }
  }
}
