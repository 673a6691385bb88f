package io.heddle.tools.replay;

import static io.heddle.tools.replay.Histories.gb;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.workload.Size;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HostNeedsTest {
  private static final Size WITH_GPU = gb(16).with(Size.GPU, 1);
  private static final Size TRAINING = gb(4).with(Size.GPU, 1);

  /** Two small hosts, two large ones and one with a GPU are to be had. */
  private static HostNeeds needs(Map<Size, Integer> waiting) {
    return new HostNeeds(
        WITH_GPU.types(), List.of(gb(8), gb(8), gb(32), gb(32), WITH_GPU), waiting);
  }

  @Test
  void freeRoomCountsOnlyWhereAContainerFits() {
    assertThat(needs(Map.of(gb(4), 3)).forAllThatWaits(List.of(gb(3), gb(3), gb(7))))
        .isEqualTo(Map.of(gb(8), 1L));
  }

  @Test
  void smallContainersUseWhatLargeOnesLeaveOfNewHosts() {
    assertThat(needs(Map.of(gb(4), 5, gb(24), 1, TRAINING, 1)).forAllThatWaits(List.of()))
        .isEqualTo(Map.of(gb(32), 1L, WITH_GPU, 1L));
  }

  @Test
  void aLargerHostStandsInForSeveral() {
    assertThat(needs(Map.of(gb(4), 12)).following(Map.of(gb(8), 6L)))
        .isEqualTo(Map.of(gb(8), 2L, gb(32), 1L));
  }

  @Test
  void noHostStandsInForOneWhoseDeviceIsWanted() {
    assertThat(needs(Map.of(TRAINING, 3, gb(4), 1)).following(Map.of(WITH_GPU, 3L)))
        .isEqualTo(Map.of(WITH_GPU, 1L));
  }
}
