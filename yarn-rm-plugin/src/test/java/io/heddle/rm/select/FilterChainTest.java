package io.heddle.rm.select;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_IS_BLACKLISTED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant.NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verdicts on the node a1, in the rack /a. */
class FilterChainTest {
  private final FakeNode node = new FakeNode("a1", 0);
  private final FilterChain builtIn = new FilterChain(List.of());

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "anywhere, *, ALLOW",
    "relaxed for another host, b1 /b, ALLOW",
    "strict for this host, a1 /a! *!, ALLOW",
    "strict for this rack, /a *!, ALLOW",
    "strict for a neighbour, a2 /a! *!, NEVER",
    "strict for a neighbour though the rest relaxes, a2 /a! *, NEVER",
    "strict for another rack, /b *!, NEVER",
    "a host without its rack, a1 *!, NEVER"
  })
  void locality(String name, String places, Verdict.Kind kind) {
    assertThat(builtIn.filter(new FakeRequest(4, places), node).kind()).isEqualTo(kind);
  }

  @Test
  void theBuiltInRulesGiveHadoopsReasons() {
    FakeRequest request = new FakeRequest(4, "/b *!");
    assertThat(builtIn.filter(request, node).reason())
        .isEqualTo(NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY);
    request.unmet.add("a1");
    assertThat(builtIn.filter(request, node).reason())
        .isEqualTo(NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS);
    request.blacklist.add("/a");
    assertThat(builtIn.filter(request, node).reason()).isEqualTo(NODE_IS_BLACKLISTED);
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
    FilterChain chain = new FilterChain(List.of(FakePool.filter(first), FakePool.filter(second)));

    assertThat(chain.filter(new FakeRequest(4, "*"), node).reason()).isEqualTo(reason);
  }

  @Test
  void aContainerGrowsWhereItIsWhateverThePluginsSay() {
    FilterChain chain = new FilterChain(List.of(FakePool.filter("a1=never")));
    FakeRequest growth = new FakeRequest(4, "*");
    growth.updatedOn = "a1";

    assertThat(chain.filter(growth, node)).isSameAs(Verdict.ALLOW);
    assertThat(chain.filter(growth, new FakeNode("a2", 0)).kind()).isEqualTo(Verdict.Kind.NEVER);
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
    FilterChain chain = new FilterChain(List.of(filter));

    chain.filter(new FakeRequest(4, "*"), node);

    assertThat(chain.coversCohort()).isEqualTo(covers);
  }
}
