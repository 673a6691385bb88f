package io.heddle.tools.bench.lending;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class RealNodeIT {
  @Test
  void whenANeighbourReallyGrowsMapsAreTakenBackAndNoneFails() {
    try (RealNode node = new RealNode()) {
      assertThat(node.growNeighbour()).isPositive();
    }
  }
}
