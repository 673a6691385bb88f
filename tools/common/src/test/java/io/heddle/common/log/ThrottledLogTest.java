package io.heddle.common.log;

import static org.assertj.core.api.Assertions.fail;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;

import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

class ThrottledLogTest {
  private final Logger logger = mock(Logger.class);
  private final Exception cause = new Exception();
  private long now = -5;
  private final ThrottledLog log = new ThrottledLog(logger, () -> now);

  @Test
  void oneLineAMinuteCountsThoseLeftOut() {
    log.warn(() -> "first", cause);
    log.warn(() -> fail("a message that is left out is not built"), null);
    now += 59_999;
    log.error(() -> "too early", null);
    now++;
    log.error(() -> "second", cause);
    now += 60_000;
    log.warn(() -> "third", null);

    verify(logger).warn("first", cause);
    verify(logger).error("second (2 more since the last such warning)", cause);
    verify(logger).warn("third", (Throwable) null);
    verifyNoMoreInteractions(logger);
  }
}
