package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.score.PackScorer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts the calls of a filter under Pack. Asking node after node would take thousands each time.
 */
class FilterCostTest {
  private final FakePool pool = new FakePool(new PackScorer(new double[] {1}, 1), "");
  private int calls;

  @ParameterizedTest
  @CsvSource({"NEVER, 9", "AVOID, 9", "NEVER, 60"})
  void passingOver9000Of10000NodesTakesUnder100Calls(Verdict.Kind kind, int otherZones) {
    for (int i = 0; i < 10_000; i++) {
      FakeNode node = new FakeNode("a" + i, i < 9000 ? 32 : 0);
      node.attributes.put(FakePool.ZONE, i < 9000 ? "other " + i % otherZones : "wanted");
      pool.update(node);
    }
    Verdict elsewhere = kind == Verdict.Kind.NEVER ? Verdict.never("zone") : Verdict.avoid("zone");
    FitCheck chain =
        counting(
            (request, node) ->
                "wanted".equals(node.attribute(FakePool.ZONE)) ? Verdict.ALLOW : elsewhere);

    FakeNode chosen = place(new FakeRequest(4, "*"), new AskState(), chain);

    assertThat(chosen.name).isEqualTo("a9000");
    assertThat(calls).isLessThan(100);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void twoThousandContainersAtOnePerHostTakeUnder20000Calls(int applications) {
    for (int i = 0; i < 2000; i++) {
      pool.update(new FakeNode("a" + i, 0));
    }
    FitCheck chain =
        counting(
            (request, node) ->
                request.containersOnHost(node) == 0 ? Verdict.ALLOW : Verdict.notNow("taken"));
    Map<FakeRequest, AskState> requests = new LinkedHashMap<>();
    for (int i = 0; i < applications; i++) {
      requests.put(new FakeRequest(4, "*"), new AskState());
    }

    for (int container = 0; container < 2000; container++) {
      String host = "a" + container;
      requests.forEach(
          (request, state) -> assertThat(place(request, state, chain).name).isEqualTo(host));
    }

    assertThat(calls).isLessThan(20_000 * applications);
  }

  private FitCheck counting(NodeFilter filter) {
    return FakePool.plugins(
        new NodeFilter() {
          @Override
          public Set<String> attributes() {
            return Set.of(FakePool.ZONE);
          }

          @Override
          public Verdict filter(RequestView request, NodeView node) {
            calls++;
            return filter.filter(request, node);
          }
        });
  }

  private FakeNode place(FakeRequest request, AskState state, FitCheck chain) {
    state.enter(1);
    FakeNode node = new NodeSelector<>(request, state, chain, pool.index, pool, 0).freeNode(0);
    request.placed.merge(node.name, 1, Integer::sum);
    pool.change(node.name, same -> same.used += request.size[0]);
    return node;
  }
}
