package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReservationStallTest {
  private static final long ALLOWANCE = 100;
  private static final long NEVER = Long.MIN_VALUE;

  private final ReservationStall<String> patience = new ReservationStall<>(1000);

  @Test
  void aFinishedContainerRenewsIt() {
    assertThat(patience.isExhausted(1099, NEVER, ALLOWANCE)).isFalse();
    assertThat(patience.isExhausted(1100, NEVER, ALLOWANCE)).isTrue();
    assertThat(patience.isExhausted(1100, 1050, ALLOWANCE)).isFalse();
  }

  @Test
  void itDoublesWithEachMove() {
    patience.movedFrom("a", 2000);
    patience.movedFrom("b", 3000);

    assertThat(patience.isExhausted(3399, NEVER, ALLOWANCE)).isFalse();
    assertThat(patience.isExhausted(3400, NEVER, ALLOWANCE)).isTrue();
  }

  @Test
  void withNowhereNewItWaitsAndMayThenGoBack() {
    patience.movedFrom("a", 2000);
    assertThat(patience.hasTried("a")).isTrue();

    patience.foundNowhere(5000, ALLOWANCE);

    assertThat(patience.hasTried("a")).isFalse();
    assertThat(patience.isExhausted(5099, NEVER, ALLOWANCE)).isFalse();
    assertThat(patience.isExhausted(5100, NEVER, ALLOWANCE)).isTrue();
  }
}
