package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.heddle.opportunistic.hadoop.Clock;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileWatchTest {
  @ParameterizedTest(name = "{0} ms of looking, {1} ms of rest")
  @CsvSource({"0, 1000", "5, 1000", "50, 10000", "4000, 60000"})
  void aSlowLookBetweenRoundsIsFollowedByALongerRest(long lookMillis, long restMillis)
      throws IOException {
    Clock clock = mock(Clock.class);
    FileWatch watch = new FileWatch(mock(Context.class), new UseBook(), clock);
    watch.step(List.of());
    when(clock.monotonicMillis()).thenReturn(1000L, 1000 + lookMillis);

    assertThat(watch.step(List.of())).isEqualTo(restMillis);
  }
}
