package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.TezWordCount;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Unmodified jobs under all plugins, with Dataproc's settings. Both NodeManagers run a proxy, of
 * which no job knows.
 */
@Tag("long")
class FrameworksIT {
  static final Path TEZ = Installation.home().resolve("tools/tez/target/jars");

  private static LocalCluster cluster;

  @BeforeAll
  static void startCluster() {
    cluster = LocalCluster.builder().nodes(2).shuffle().setAll(Cloud.settings(1)).start();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  static List<Path> sparks() {
    return List.of(SparkSum.SPARK_3, SparkSum.SPARK_4);
  }

  @ParameterizedTest
  @MethodSource("sparks")
  void sparkGrowsShrinksAndGrowsAgainInClusterMode(Path spark) throws Exception {
    LocalApp app = SparkSum.submit(cluster, spark, "", 1);
    app.awaitSuccess();

    assertThat(app.masterOutput()).contains("first sum 500500", "second sum 500500");
    assertThat(Placement.of(app))
        .as("the driver, and at least one executor for each sum")
        .hasSizeGreaterThanOrEqualTo(3)
        .allMatch(Placement::byScheduler);
  }

  @Test
  void tezCountsWords() throws Exception {
    try (TezWordCount tez = new TezWordCount(cluster, TEZ)) {
      tez.awaitAndCheck();

      assertThat(Placement.of(tez.app())).hasSizeGreaterThan(1).allMatch(Placement::byScheduler);
    }
  }
}
