package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.demo.Demo;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** {@code JAVA21_HOME} may name a later JDK too. */
@Tag("long")
@EnabledIfEnvironmentVariable(named = "JAVA21_HOME", matches = ".+")
class Java21IT {
  private static final Pattern JAVA = Pattern.compile("java = (2[1-9]|[3-9]\\d)\\b");

  @Test
  void theDemoPassesAndThePageAnswersWithDaemonsOnJava21() {
    try (LocalCluster cluster =
        LocalCluster.builder()
            .nodes(2)
            .javaHome(Path.of(System.getenv("JAVA21_HOME")))
            .shuffle()
            .start()) {
      assertThat(Demo.run(cluster, 1, System.out::println).faults()).isEmpty();
      assertThat(cluster.rm().get("heddle/nodes").toString()).contains("host1", "host2");
      assertThat(cluster.rm().logText()).containsPattern(JAVA);
      assertThat(cluster.node("host1").logText()).containsPattern(JAVA);
    }
  }
}
