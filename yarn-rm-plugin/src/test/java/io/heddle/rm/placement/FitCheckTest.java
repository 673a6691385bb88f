package io.heddle.rm.placement;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_IS_BLACKLISTED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verdicts on the node a1, in the rack /a. */
class FitCheckTest {
  private final FakeNode node = new FakeNode("a1", 0);
  private final FitCheck builtIn = FakePool.plugins();

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "anywhere, *, FITS",
    "relaxed for another host, b1 /b, FITS",
    "strict for this host, a1 /a! *!, FITS",
    "strict for this rack, /a *!, FITS",
    "strict for a neighbour, a2 /a! *!, NEVER",
    "strict for a neighbour though the rest relaxes, a2 /a! *, NEVER",
    "strict for another rack, /b *!, NEVER",
    "a host without its rack, a1 *!, NEVER"
  })
  void locality(String name, String places, Fit.Kind kind) {
    assertThat(builtIn.fit(new FakeRequest(4, places), node, 0).kind).isEqualTo(kind);
  }

  @Test
  void theBuiltInRulesGiveHadoopsReasons() {
    FakeRequest request = new FakeRequest(4, "/b *!");
    assertThat(builtIn.fit(request, node, 0).reason)
        .isEqualTo(NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY);
    request.unmet.add("a1");
    assertThat(builtIn.fit(request, node, 0).reason)
        .isEqualTo(NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS);
    request.blacklist.add("/a");
    assertThat(builtIn.fit(request, node, 0).reason).isEqualTo(NODE_IS_BLACKLISTED);
  }

  @ParameterizedTest
  @CsvSource({
    ", a1=avoid, a1=avoid",
    "a1=avoid, a1=notNow, a1=notNow",
    "a1=notNow, a1=avoid, a1=notNow",
    "a1=notNow, a1=never, a1=never",
    "a1=never, , a1=never",
    "b1=never, , ''"
  })
  void theStrictestPluginCounts(String first, String second, String reason) {
    FitCheck check = FakePool.plugins(FakePool.filter(first), FakePool.filter(second));

    assertThat(check.fit(new FakeRequest(4, "*"), node, 0).reason).isEqualTo(reason);
  }

  @Test
  void aContainerGrowsWhereItIsWhateverThePluginsSay() {
    FitCheck check = FakePool.plugins(FakePool.filter("a1=never"));
    FakeRequest growth = new FakeRequest(4, "*");
    growth.updatedOn = "a1";

    assertThat(check.fit(growth, node, 0)).isSameAs(Fit.FITS);
    assertThat(check.fit(growth, new FakeNode("a2", 0), 0).kind).isEqualTo(Fit.Kind.NEVER);
  }

  @ParameterizedTest
  @CsvSource({
    "nothing, true",
    "declared, true",
    "undeclared, false",
    "host, false",
    "rack, false",
    "total, false",
    "free, false",
    "containers, false"
  })
  void aRefusalCoversTheCohortOnlyIfItRestsOnDeclaredAttributes(String read, boolean covers) {
    NodeFilter filter =
        new NodeFilter() {
          @Override
          public Set<String> attributes() {
            return Set.of("declared");
          }

          @Override
          public Verdict filter(RequestView request, NodeView view) {
            Object seen =
                switch (read) {
                  case "nothing" -> request.user();
                  case "host" -> view.host();
                  case "rack" -> view.rack();
                  case "total" -> view.total("vcores");
                  case "free" -> view.free("vcores");
                  case "containers" -> request.containersOnHost(view);
                  default -> view.attribute(read);
                };
            return Verdict.never("saw " + seen);
          }
        };
    FitCheck check = FakePool.plugins(filter);

    assertThat(check.fit(new FakeRequest(4, "*"), node, 0).coversCohort).isEqualTo(covers);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // the node and the ask, the answer, who gives it
    "plain, FITS, NONE",
    "labelled, NEVER, PARTITION",
    "labelled shared, FITS, NONE",
    "labelled shared master, NEVER, PARTITION",
    "small, NEVER, SIZE",
    "full, FITS, NONE",
    "held, NOT_NOW, HOLD",
    "ours, FITS, NONE",
    "held never, NEVER, PLUGIN",
    "held avoid, NOT_NOW, HOLD",
    "silent, SILENT, LIVENESS",
    "silent avoid, SILENT, LIVENESS",
    "silent notNow, NOT_NOW, PLUGIN",
    "gone, NEVER, LIVENESS",
    "gone notNow, NEVER, PLUGIN",
    "gone small, NEVER, SIZE"
  })
  void everyConditionIsPartOfTheOneAnswer(String facts, Fit.Kind kind, Fit.Hurdle hurdle) {
    FakeRequest ask = new FakeRequest(4, "*");
    String verdict = null;
    for (String fact : facts.split(" ")) {
      switch (fact) {
        case "plain" -> node.used = 8;
        case "labelled" -> node.partition = "x";
        case "shared" -> node.nonExclusive = true;
        case "master" -> ask.master = true;
        case "small" -> node.total = 3;
        case "full" -> node.used = node.total;
        case "held" -> node.holdFor(new FakeRequest(4, "*"));
        case "ours" -> node.holdFor(ask);
        case "silent" -> node.heardAt = -3000;
        case "gone" -> node.heardAt = -7000;
        default -> verdict = "a1=" + fact;
      }
    }

    Fit fit = FakePool.plugins(FakePool.filter(verdict)).fit(ask, node, 0);

    assertThat(List.of(fit.kind, fit.hurdle)).containsExactly(kind, hurdle);
  }
}
