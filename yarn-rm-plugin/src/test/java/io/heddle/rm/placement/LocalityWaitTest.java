package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LocalityWaitTest {
  private static final long WAIT = 1000;

  private final LocalityWait holdOut = new LocalityWait();

  @Test
  void theWaitRunsFromTheFirstMiss() {
    assertThat(holdOut.isWaiting()).isFalse();
    assertThat(holdOut.missed(500, WAIT, 1)).isTrue();
    assertThat(holdOut.deadline(WAIT)).isEqualTo(1500);
    assertThat(holdOut.missed(1499, WAIT, 1)).isTrue();
    assertThat(holdOut.missed(1500, WAIT, 1)).isFalse();
  }

  @Test
  void aWaitOfZeroIsNoWait() {
    assertThat(holdOut.missed(0, 0, 1)).isFalse();
  }

  @Test
  void localPlacementsDoNotExtendIt() {
    holdOut.missed(0, WAIT, 3);
    holdOut.placed(2);

    assertThat(holdOut.missed(WAIT, WAIT, 2)).isFalse();
  }

  @Test
  void oneWaitServesAllTheContainersWantedAtItsEndAndNoLaterOne() {
    holdOut.missed(0, WAIT, 2);
    assertThat(holdOut.missed(WAIT, WAIT, 2)).isFalse();
    holdOut.placed(1);
    assertThat(holdOut.missed(WAIT, WAIT, 5)).isFalse();
    holdOut.placed(4);

    assertThat(holdOut.missed(WAIT, WAIT, 4)).isTrue();
  }

  @Test
  void anAskThatWasMetStartsAfresh() {
    holdOut.missed(0, WAIT, 1);
    holdOut.placed(0);

    assertThat(holdOut.missed(5 * WAIT, WAIT, 1)).isTrue();
  }
}
