package io.heddle.tools.it.rm.conformance;

import io.heddle.tools.it.fixture.TestCluster;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * A group of short stories that share one ResourceManager. Each starts on a cluster with no nodes,
 * no applications and the queues of {@link ScenarioSettings}.
 */
abstract class Scenarios {
  ScenarioCluster cluster;

  @BeforeEach
  void join(TestCluster fixture) {
    cluster = new ScenarioCluster(fixture);
  }

  @AfterEach
  void checkTheBooks() throws Exception {
    cluster.reset();
  }
}
