package io.heddle.rm.select;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Refuser;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which hurdle is named when different ones stop different nodes. */
class ObstacleTest {
  private static final long NOW = 10_000;

  /** Each letter is a node: small, blacklisted, constrained, filtered, kept, dead or open. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "sss, SIZE, , 3, 2",
    "sbsb, FILTERS, BLACKLIST, 2, 1",
    "cbs, FILTERS, CONSTRAINTS, 1, 0",
    "bfcf, FILTERS, FILTER, 2, 1",
    "fk, FILTERS, KEPT_NODE, 1, 1",
    "dkfcbsd, NOT_LIVE, , 2, 0",
  })
  void theLastHurdleIsNamed(
      String letters, Obstacle.Kind kind, Refuser refuser, int stopped, int example) {
    Obstacle<FakeNode> obstacle = obstacle(letters);

    assertThat(obstacle.kind).isEqualTo(kind);
    assertThat(kind == Obstacle.Kind.FILTERS ? obstacle.refuser : null).isEqualTo(refuser);
    assertThat(obstacle.stopped).isEqualTo(stopped);
    assertThat(obstacle.node.name).isEqualTo("n" + example);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "o", "sbcfkdo"})
  void oneNodeThatWouldDoIsEnough(String letters) {
    assertThat(obstacle(letters)).isNull();
  }

  private static Obstacle<FakeNode> obstacle(String letters) {
    FakeRequest request = new FakeRequest(32, "*");
    List<FakeNode> nodes = new ArrayList<>();
    for (char letter : letters.toCharArray()) {
      FakeNode node = new FakeNode("n" + nodes.size(), 0);
      switch (letter) {
        case 's' -> node.total = 8 + nodes.size();
        case 'b' -> request.blacklist.add(node.name);
        case 'c' -> request.unmet.add(node.name);
        case 'f' -> node.attributes.put("bad", "yes");
        case 'k' -> node.kept = true;
        case 'd' -> node.heardAt = 0;
        default -> node.used = 64;
      }
      nodes.add(node);
    }
    NodeFilter plugin =
        (asker, node) -> node.attribute("bad") == null ? Verdict.ALLOW : Verdict.never("bad");
    return Obstacle.to(request, nodes, new FilterChain(List.of(plugin)), node -> node.total, NOW);
  }
}
