package io.heddle.tools.scaling;

import static io.heddle.tools.scaling.HostKind.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.scaling.Scaler.Fleet;
import io.heddle.tools.scaling.Scaler.Steps;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScalerTest {
  private static final HostKind SMALL = new HostKind("", Map.of("memory-mb", 8192L), Map.of(), "");
  private static final HostKind LARGE = new HostKind("", Map.of("memory-mb", 65536L), Map.of(), "");
  private static final HostKind GPU = new HostKind("", Map.of("yarn.io/gpu", 8L), Map.of(), "");
  private static final HostKind LASTING =
      new HostKind("", SMALL.size(), Map.of("life", "long"), "");

  private static Scaler scaler(int least, int most) {
    return new Scaler(least, most, Duration.ofMinutes(1));
  }

  private static Advice needs(Map<HostKind, Long> add) {
    return new Advice(add, Map.of(), Map.of(), Set.of());
  }

  private static Fleet booting(HostKind... kinds) {
    return new Fleet(Set.of(), Set.of(), 0, 0, List.of(kinds));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // least, most; working, out of use, booting; needed; ordered, denied
    "all that is needed,              0, 9, 2, 0, 0, 3, 3, 0",
    "less what is on its way,         0, 9, 2, 0, 2, 3, 1, 0",
    "none if more is on its way,      0, 9, 2, 0, 4, 3, 0, 0",
    "every host counts for the most,  0, 6, 2, 2, 1, 3, 1, 1",
    "none when already beyond it,     0, 1, 2, 0, 0, 3, 0, 3",
    "up to the least,                 4, 9, 1, 2, 1, 0, 2, 0",
    "what is needed counts for it,    4, 9, 1, 0, 0, 2, 3, 0"
  })
  void orders(
      String name,
      int least,
      int most,
      int working,
      int out,
      int booting,
      long needed,
      int ordered,
      int denied) {
    Fleet fleet = new Fleet(Set.of(), Set.of(), working, out, Collections.nCopies(booting, SMALL));

    Steps steps = scaler(least, most).decide(needs(Map.of(SMALL, needed)), fleet);

    assertThat(steps.add()).hasSize(ordered);
    assertThat(steps.denied()).isEqualTo(denied);
  }

  @Test
  void aBootingHostStandsInOnlyForWhatItCouldServe() {
    Scaler scaler = scaler(0, 9);

    assertThat(scaler.decide(needs(Map.of(SMALL, 2L)), booting(LARGE, ANY)).add()).isEmpty();
    assertThat(scaler.decide(needs(Map.of(GPU, 1L, LASTING, 1L)), booting(SMALL, ANY)).add())
        .containsExactlyInAnyOrder(GPU, LASTING);
    assertThat(scaler.decide(needs(Map.of(SMALL, 1L, LASTING, 1L)), booting(LASTING)).add())
        .containsExactly(SMALL);
  }

  @Test
  void aLargeNeedLeavesRoomForASmallOne() {
    Map<HostKind, Long> add = new LinkedHashMap<>(Map.of(SMALL, 1_000_000_000_000L));
    add.put(LASTING, 1L);

    assertThat(scaler(0, 3).decide(needs(add), booting()).add())
        .containsExactly(SMALL, LASTING, SMALL);
  }

  @Test
  void marksTheBestOfThoseThatHaveIdledLongEnoughDownToTheLeast() {
    Map<String, Long> spare = new LinkedHashMap<>();
    List.of("young", "kept", "c", "a", "b")
        .forEach(host -> spare.put(host, host.equals("young") ? 59L : 60L));
    Fleet fleet = new Fleet(Set.of("a", "b", "c", "young"), Set.of(), 1, 0, List.of(SMALL));

    assertThat(scaler(3, 9).decide(new Advice(Map.of(), Map.of(), spare, Set.of()), fleet).mark())
        .containsExactly("c", "a");
  }

  @Test
  void ownMarksComeOffAndAnOperatorsHostIsReplacedButNeverRemoved() {
    Advice advice =
        new Advice(
            Map.of(), Map.of("wanted", SMALL, "repair", GPU), Map.of(), Set.of("a", "b", "other"));
    Fleet fleet = new Fleet(Set.of(), Set.of("wanted", "a", "b", "busy"), 0, 2, List.of());

    assertThat(scaler(2, 9).decide(advice, fleet))
        .isEqualTo(new Steps(List.of(GPU), List.of(), List.of("wanted", "a"), List.of("b"), 0));
  }
}
