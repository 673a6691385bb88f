package io.heddle.tools.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static String countTo(int total, boolean terminal) {
    StringWriter text = new StringWriter();
    IntConsumer count =
        new Progress(new PrintWriter(text), terminal).begin("Running", total, "rows");
    IntStream.rangeClosed(0, 2 * total).forEach(call -> count.accept(call / 2));
    return text.toString();
  }

  @Test
  void aFileGetsALineForEachTenth() {
    assertThat(countTo(2000, false).lines())
        .hasSize(11)
        .startsWith("Running", "  200 of 2,000 rows (10%)")
        .endsWith("  2,000 of 2,000 rows (100%)");
  }

  @Test
  void aTerminalGetsOneLineThatGoesAtTheEnd() {
    assertThat(countTo(3, true))
        .isEqualTo("Running\n  1 of 3 rows (33%)\r  2 of 3 rows (66%)\r" + " ".repeat(19) + "\r");
  }
}
