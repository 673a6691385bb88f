package io.heddle.opportunistic.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

class ReporterTest {
  private final List<String> lines = new ArrayList<>();
  private long now;
  private Reporter reporter;

  @BeforeEach
  void collectWarnings() {
    Logger log = mock(Logger.class);
    doAnswer(call -> lines.add(call.getArgument(1) + ": " + call.getArgument(2)))
        .when(log)
        .warn(anyString(), any(), any());
    reporter = new Reporter(log, () -> now);
  }

  @Test
  void aRepeatedWarningComesOnceAMinute() {
    for (; now <= 120_000; now += 1000) {
      reporter.warn("again", now);
      reporter.warnOnce("once", now);
    }

    assertThat(lines).containsExactly("again: 0", "once: 0", "again: 60000", "again: 120000");
  }

  @Test
  void aUsersTextCannotForgeOrFloodALine() {
    reporter.warn("label", "a\nERROR forged\r\u001b[2J");
    reporter.warn("long", "x".repeat(1 << 20));

    assertThat(lines.get(0)).isEqualTo("label: a?ERROR forged??[2J");
    assertThat(lines.get(1)).hasSizeLessThan(2100);
  }
}
