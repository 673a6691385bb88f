package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.Verdict;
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
    "sss, SIZE, 3, 2",
    "sbsb, BLACKLIST, 2, 1",
    "cbs, CONSTRAINTS, 1, 0",
    "bfcf, PLUGIN, 2, 1",
    "fk, HOLD, 1, 1",
    "dkfcbsd, LIVENESS, 2, 0",
  })
  void theLastHurdleIsNamed(String letters, Fit.Hurdle hurdle, int stopped, int example) {
    Obstacle<FakeNode> obstacle = obstacle(letters);

    assertThat(obstacle.fit.hurdle).isEqualTo(hurdle);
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
        case 'k' -> node.holdFor(new FakeRequest(4, "*"));
        case 'd' -> node.heardAt = 0;
        default -> node.used = 64;
      }
      nodes.add(node);
    }
    NodeFilter plugin =
        (asker, node) -> node.attribute("bad") == null ? Verdict.ALLOW : Verdict.never("bad");
    FitCheck check = FakePool.plugins(plugin);
    return Obstacle.among(nodes, node -> check.fit(request, node, NOW), node -> node.total);
  }
}
