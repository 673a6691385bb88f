package io.heddle.tools.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("long")
@Tag("every-version")
class CheckAgreesWithRmTest {
  @TempDir Path folder;

  static Stream<Mistake> mistakes() {
    return Stream.of(
            Mistakes.schedulerErrors(),
            Mistakes.ruleErrors(),
            Mistakes.lendingErrors(),
            Mistakes.interceptorErrors())
        .flatMap(List::stream)
        .map(Mistakes.Case::mistake)
        // The simulated cluster puts each key in its right file.
        .filter(mistake -> !mistake.toString().contains("wrong file"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void theResourceManagerFailsToStartExactlyWhenCheckSaysSo(Mistake mistake) throws IOException {
    String report = mistake.check(folder).out();
    Map<String, String> keys = mistake.allKeys();
    keys.remove(Mistakes.ADDRESS);

    Throwable failure = catchThrowable(() -> SimCluster.builder().setAll(keys).start().close());

    assertThat(failure != null)
        .as("%s%nThe ResourceManager's failure: %s", report, failure)
        .isEqualTo(report.matches("(?s).*ResourceManager( with the processor)? does not start.*"));
  }
}
