package io.heddle.workbench.it.opportunistic;

import io.heddle.workbench.cluster.sim.SimCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** The tests of one class share a cluster, and each starts with no nodes and no applications. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SharedStage {
  Stage stage;

  abstract SimCluster.Builder configure(SimCluster.Builder builder);

  @BeforeAll
  void startCluster() {
    stage = new Stage(this::configure);
  }

  @AfterEach
  void emptyCluster() throws Exception {
    stage.reset();
  }

  @AfterAll
  void stopCluster() {
    stage.close();
  }
}
