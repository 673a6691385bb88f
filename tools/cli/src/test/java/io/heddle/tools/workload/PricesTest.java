package io.heddle.tools.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PricesTest {
  @TempDir Path folder;

  private List<Node> read(String heading, String one, String other) throws IOException {
    String text =
        "name;memory_mb;vcores;%s\na;1024;1;%s\nb;1024;1;%s".formatted(heading, one, other);
    return InputFiles.nodes(Files.writeString(folder.resolve("nodes.csv"), text), note -> {});
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "price | 0.25",
        "price | 2.5E-01",
        "Price ($/h) | $0.25",
        "price_per_hour | 0,25 \u20ac",
        "PRICE | USD 0.250/h"
      })
  void aPriceIsNoResource(String heading, String cell) throws IOException {
    assertThat(read(heading, cell, "3"))
        .containsExactly(
            new Node("a", "a", Size.of(1024, 1), OptionalDouble.of(0.25)),
            new Node("b", "b", Size.of(1024, 1), OptionalDouble.of(3)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "price | 1 | '' | line 3: no value for price",
        "price | 1 | -2 | line 3: price is \"-2\"",
        "price | $1 | 2 EUR | line 3: the price is in EUR, and an earlier one in $",
        "price_per_month | 1 | 2 | line 1: \"price_per_month\" may not be for an hour"
      })
  void refusesPricesThatDoNotAddUp(String heading, String one, String other, String message) {
    assertThatThrownBy(() -> read(heading, one, other)).hasMessageContaining(message);
  }
}
