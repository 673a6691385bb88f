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
    doAnswer(call -> lines.add(call.getArgument(0))).when(log).warn(anyString(), (Throwable) any());
    reporter = new Reporter(log, new Clock(() -> now));
  }

  @Test
  void aRepeatedWarningComesOnceAMinute() {
    for (; now <= 120_000; now += 1000) {
      reporter.warn("again", now);
      reporter.warnOnce("once", now);
    }

    assertThat(lines)
        .containsExactly(
            "again: 0",
            "once: 0",
            "again: 60000 (59 more since the last such warning)",
            "again: 120000 (59 more since the last such warning)");
  }

  @Test
  void aUsersTextCannotForgeOrFloodALine() {
    reporter.warn("label", "a\nERROR forged\r\u001b[2J");
    reporter.warn("long", "x".repeat(1 << 20));

    assertThat(lines.get(0)).isEqualTo("label: a?ERROR forged??[2J");
    assertThat(lines.get(1)).hasSizeLessThan(2100);
  }
}
