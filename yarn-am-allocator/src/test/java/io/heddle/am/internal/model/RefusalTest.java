package io.heddle.am.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The RM's words that no test against a real one brings about. */
class RefusalTest {
  private static final Resource SIZE = Resource.newInstance(1024, 2);

  static Stream<Arguments> messages() {
    String noCores = "invalidResources=" + List.of(SIZE.getResourceInformation("vcores"));
    String forbidden = "labelExpression of resource request=ssd. Queue labels=gpu";
    return Stream.of(
        Arguments.of(noCores, "", true),
        Arguments.of(forbidden, "ssd", true),
        Arguments.of(forbidden, "gpu", false),
        Arguments.of("Invalid resource request, node label not enabled", "ssd", true),
        Arguments.of("Invalid resource request, node label not enabled", "", false),
        Arguments.of("Requested resource=" + Resource.newInstance(1024, 20), "", false),
        Arguments.of("Application attempt does not exist", "ssd", false));
  }

  @ParameterizedTest
  @MethodSource("messages")
  void refusalConcernsOnlyTheGroupThatItDescribes(String message, String label, boolean concerns) {
    Refusal refusal = Refusal.in(new IOException(new YarnException(message)));

    assertThat(refusal.concerns(new GroupRules("g", 1, SIZE), label)).isEqualTo(concerns);
  }
}
