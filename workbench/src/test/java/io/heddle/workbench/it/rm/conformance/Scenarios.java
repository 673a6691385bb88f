package io.heddle.workbench.it.rm.conformance;

import org.junit.jupiter.api.AfterEach;

/**
 * A group of short stories that share one ResourceManager. Each starts on a cluster with no nodes,
 * no applications and the queues of {@link Rig}.
 */
abstract class Scenarios {
  final Rig rig;

  Scenarios(Rig rig) {
    this.rig = rig;
  }

  @AfterEach
  void checkTheBooksAndEmptyTheCluster() throws Exception {
    rig.reset();
  }
}
