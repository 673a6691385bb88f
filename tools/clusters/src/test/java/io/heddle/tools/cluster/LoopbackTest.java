package io.heddle.tools.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoopbackTest {
  @Test
  void portsDifferAndNeverRunOut() {
    List<Integer> ports = Stream.generate(Loopback::freePort).limit(13_000).toList();

    assertThat(ports.subList(0, 10_000)).doesNotHaveDuplicates();
    assertThat(ports).allMatch(port -> port >= 20_000 && port <= 32_000);
  }
}
