package io.heddle.rm.select;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.settings.Problem;
import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.rules.PlacementRules;
import io.heddle.rm.rules.Slots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Spread over a1 (on-demand, 8 GB used), a2 (spot, zone x, 16), b1 (spot, zone y, 24) and b2 (no
 * attributes, 32). The application has one container on a1 and two on a2.
 */
class PlacementRulesTest {
  private final List<Problem> problems = new ArrayList<>();
  private final FakePool pool = FakePool.spread("a1=8 a2=16 b1=24 b2=32");
  private final FakeRequest request = new FakeRequest(4, "*");

  @BeforeEach
  void label() {
    pool.nodes.get("a1").attributes.put("lifecycle", "On-Demand");
    pool.nodes.get("a2").attributes.putAll(Map.of("lifecycle", "spot", "az", "x"));
    pool.nodes.get("b1").attributes.putAll(Map.of("lifecycle", "spot", "az", "y"));
    request.placed.putAll(Map.of("a1", 1, "a2", 2));
  }

  private PlacementRules tags(String rules) {
    return PlacementRules.ofTags(
        rules == null
            ? List.of()
            : Stream.of(rules.split(" ")).map(rule -> "heddle." + rule).toList(),
        problems);
  }

  private String choose(String ofQueue, String ofJob) {
    PlacementRules queue = tags(ofQueue);
    PlacementRules job = tags(ofJob);
    List<NodeFilter> demands = new ArrayList<>(queue.demands(false));
    demands.addAll(job.demands(false));
    FilterChain chain =
        new FilterChain(
            demands, Stream.ofNullable(queue.preference(false)).toList(), job.preference(false));
    FakeNode node =
        new NodeSelector<>(request, new RequestState(), chain, pool.index, pool, 0)
            .choose(0, 0)
            .free;
    assertThat(problems).isEmpty();
    return node == null ? null : node.name;
  }

  @ParameterizedTest(name = "queue {0}, job {1}: {2}")
  @CsvSource({
    ", , a1",
    "max-per-host=2, , a1",
    "max-per-host=1, , b1",
    "max-per-host=1, max-per-host=5, b1",
    "max-per-host=5, max-per-host=1, b1",
    "max-per-rack=3, , b1",
    "max-per-rack=4, , a1",
    "nodes.require=lifecycle=spot, , a2",
    "nodes.require=lifecycle=spot&az!=x, , b1",
    "nodes.require=lifecycle!=spot&lifecycle!=on-demand, , b2",
    "nodes.require=lifecycle=spot, nodes.require=none, a2",
    "nodes.require=lifecycle=spot, nodes.require=lifecycle=on-demand, ",
    ", NODES.PREFER=AZ=Y, b1",
    "nodes.prefer=az=z, , a1",
    "nodes.prefer=lifecycle=spot, nodes.prefer=az=y, b1",
    "nodes.prefer=lifecycle=spot, nodes.prefer=lifecycle!=spot, a2",
    "am.nodes.require=az=y, , a1"
  })
  void aWorkerGoesTo(String ofQueue, String ofJob, String node) {
    assertThat(choose(ofQueue, ofJob)).isEqualTo(node);
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource({
    "max-per-host=1 max-per-rack=1 nodes.require=az=y, a1",
    "am.nodes.require=az=y, b1",
    "am.nodes.prefer=az=x, a2",
    "am.nodes.require=az=z, "
  })
  void theMasterFollowsItsOwnRulesAlone(String rules, String node) {
    request.master = true;

    assertThat(choose(rules, null)).isEqualTo(node);
  }

  @Test
  void aNewNodeMeetsNoInequalityByLackingTheAttribute() {
    pool.nodes.get("b2").isNew = true;

    assertThat(choose("nodes.require=lifecycle!=spot&lifecycle!=on-demand", null)).isNull();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "max-per-hots=1 | did you mean heddle.max-per-host?",
        "max-per-host | needs a value",
        "max-per-host=0 | a whole number from 1",
        "nodes.require=spot | terms such as lifecycle=spot",
        "nodes.require=a=b& | joined by &",
        "gang=many | from 1 to 10000",
        "gang.timeout=30 | with its unit"
      })
  void aBadTagIsNamedAndLeftOut(String tag, String words) {
    assertThat(tags(tag + " max-per-rack=7").maxPerRack).isEqualTo(7);

    assertThat(problems).singleElement().asString().contains(words);
  }

  @ParameterizedTest(name = "queue {0}, job {1}")
  @CsvSource({
    ", , 600",
    "gang.timeout=1m, gang.timeout=1h, 60",
    "gang.timeout=1m, gang.timeout=5s, 5",
    ", gang.timeout=1h, 3600"
  })
  void theShorterTimeoutCounts(String ofQueue, String ofJob, long seconds) {
    assertThat(tags(ofQueue).tightenedBy(tags(ofJob)).gangTimeout()).hasSeconds(seconds);
  }

  @ParameterizedTest(name = "{0} a host, {1} a rack")
  @CsvSource({"99, 99, 10", "2, 99, 8", "99, 3, 6", "1, 3, 4"})
  void slotsOf16GbStayWithinTheCaps(long perHost, long perRack, long count) {
    Slots slots = new Slots(new long[] {16});

    pool.nodes
        .values()
        .forEach(node -> slots.add(node, new long[] {node.free("")}, perHost, perRack));

    assertThat(slots.count()).isEqualTo(count);
  }

  @ParameterizedTest(name = "queue {0}, tags {1}")
  @CsvSource({
    "none,  other, false",
    "true,  other, true",
    "none,  heddle.use-lent-room=true, true",
    "false, heddle.use-lent-room=true, false",
    "true,  heddle.use-lent-room=false, false",
    "true,  heddle.gang=2, false"
  })
  void lentRoomNeedsAYesAndNoNo(String ofQueue, String tag, boolean borrows) {
    List<Problem> problems = new ArrayList<>();
    PlacementRules rules =
        PlacementRules.ofQueue("", Map.of("use-lent-room", ofQueue), problems)
            .tightenedBy(PlacementRules.ofTags(List.of(tag), problems));

    assertThat(problems).isEmpty();
    assertThat(rules.usesLentRoom()).isEqualTo(borrows);
  }
}
