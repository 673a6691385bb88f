package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.settings.Problem;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.feature.lending.LendingSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
    List.copyOf(pool.nodes.values()).forEach(pool::update);
    request.placed.putAll(Map.of("a1", 1, "a2", 2));
  }

  private Rules tags(String rules) {
    return Rules.ofTags(
        words(rules).map(rule -> "heddle." + rule).toList(), HeddleSchema.ALL.rules, problems);
  }

  private Rules both(String ofQueue, String ofJob) {
    return words(ofQueue)
        .map(rule -> rule.split("=", 2))
        .map(
            rule -> Rules.ofKey("root.heddle.", rule[0], rule[1], HeddleSchema.ALL.rules, problems))
        .reduce(Rules.NONE, Rules::and)
        .and(tags(ofJob));
  }

  private static Stream<String> words(String text) {
    return text == null ? Stream.of() : Stream.of(text.split(" "));
  }

  private String choose(String ofQueue, String ofJob) {
    FitCheck check = new FitCheck(PlacementRules.filtersOf(both(ofQueue, ofJob)), () -> {});
    FakeNode node =
        new NodeSelector<>(request, new AskState(), check, pool.index, pool, 0).freeNode(0);
    assertThat(problems).isEmpty();
    return node == null ? null : node.name;
  }

  @ParameterizedTest(name = "queue {0}, job {1}")
  @CsvSource({
    "max-per-host=1, max-per-host=5, root.heddle.max-per-host",
    "max-per-host=5, max-per-host=1, heddle.max-per-host=1",
    "nodes.require=lifecycle=spot, max-per-host=1, root.heddle.nodes.require",
    "nodes.require=lifecycle!=spot, nodes.require=az!=y nodes.require=az=x, heddle.nodes.require=az=x"
  })
  void aRefusalNamesTheKeyOrTheTagBehindIt(String ofQueue, String ofJob, String source) {
    FitCheck check = new FitCheck(PlacementRules.filtersOf(both(ofQueue, ofJob)), () -> {});

    assertThat(check.fit(request, pool.nodes.get("a1"), 0).filter.source).isEqualTo(source);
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
    pool.change("b2", node -> node.isNew = true);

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
        "order=least-work | for a queue's key only",
        "gang=many | from 1 to 10000",
        "gang.timeout=30 | with its unit"
      })
  void aBadTagIsNamedAndLeftOut(String tag, String words) {
    assertThat(tags(tag + " max-per-rack=7").get(PlacementRules.MAX_PER_RACK)).isEqualTo(7);

    assertThat(problems).singleElement().asString().contains(words);
  }

  @ParameterizedTest(name = "queue {0}, job {1}")
  @CsvSource({
    ", , 600",
    "gang.timeout=1m, gang.timeout=1h, 60",
    "gang.timeout=1m, gang.timeout=5s, 5",
    ", gang.timeout=1h, 600",
    ", gang.timeout=5s, 5",
    "gang.timeout=2h, gang.timeout=1h, 3600"
  })
  void theShorterTimeoutCounts(String ofQueue, String ofJob, long seconds) {
    Rule<?> timeout =
        HeddleSchema.ALL.rules.stream()
            .filter(rule -> rule.name().equals("gang.timeout"))
            .findAny()
            .orElseThrow();

    assertThat(both(ofQueue, ofJob).get(timeout)).isEqualTo(Duration.ofSeconds(seconds));
  }

  @ParameterizedTest(name = "{0} a host, {1} a rack, {2} on a1 already")
  @CsvSource({
    "99, 99, 0, 10",
    "2, 99, 0, 8",
    "99, 3, 0, 6",
    "1, 3, 0, 4",
    "2, 99, 1, 7",
    "99, 3, 5, 3"
  })
  void slotsOf16GbStayWithinTheCaps(long perHost, long perRack, int running, long count) {
    Slots slots = new Slots(new long[] {16}, perHost, perRack);
    slots.occupy(pool.nodes.get("a1"), running);

    pool.nodes.values().forEach(node -> slots.add(node, new long[] {node.free("")}));

    assertThat(slots.count()).isEqualTo(count);
  }

  @ParameterizedTest(name = "queue {0}, tags {1}")
  @CsvSource({
    "none,  other, false",
    "true,  other, true",
    "none,  heddle.use-lent-room=true, true",
    "false, heddle.use-lent-room=true, false",
    "true,  heddle.use-lent-room=false, false",
    "true,  heddle.use-lent-room=none, true"
  })
  void lentRoomNeedsAYesAndNoNo(String ofQueue, String tag, boolean borrows) {
    Rules rules =
        both("use-lent-room=" + ofQueue, null)
            .and(Rules.ofTags(List.of(tag), HeddleSchema.ALL.rules, problems));

    assertThat(problems).isEmpty();
    assertThat(rules.get(LendingSettings.USE_LENT_ROOM).orElse(false)).isEqualTo(borrows);
  }

  @ParameterizedTest(name = "{0} gains room after {1} ms")
  @CsvSource({"wanted, 0, true", "other7, 0, false", "other7, 9999, false", "other7, 10000, true"})
  void anAskThatARuleKeepsFromManyFreeNodesSleepsUntilItsOwnHaveRoom(
      String node, long now, boolean wakes) {
    FakePool large = FakePool.spread("wanted=64");
    large.change("wanted", same -> same.attributes.put("az", "x"));
    IntStream.range(0, 300).forEach(i -> large.update(new FakeNode("other" + i, 8)));
    FitCheck check = new FitCheck(PlacementRules.filtersOf(tags("nodes.require=az=x")), () -> {});
    Wait wait =
        new NodeSelector<>(request, new AskState(), check, large.index, large, 0)
            .choose(0, true, 10, () -> null)
            .refusal;

    large.change(node, same -> same.used = 0);

    assertThat(wait.until.isMet(now)).isEqualTo(wakes);
  }
}
