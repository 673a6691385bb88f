package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A reservation of 16 GB on a1, made at time 0, with a patience of 30 s. */
class ReservationReviewTest {
  private static final long PATIENCE = 30_000;

  private final FakePool pool = FakePool.spread("a1=50 a2=52 a3=54");
  private final FakeNode node = pool.nodes.get("a1");
  private final FakeRequest request = new FakeRequest(16, "*");
  private final ReservationStall<FakeNode> stall = new ReservationStall<>(0);
  private String verdicts;

  @ParameterizedTest
  @CsvSource({
    "nothing, true",
    "cancelled, false",
    "blacklisted, false",
    "strict for another host, false",
    "shrunk, false",
    "silent for a while, true",
    "silent for long, false",
    "in an exclusive partition, false",
    "in a non-exclusive partition, true",
    "for another partition, false",
    "a1=avoid, true",
    "a1=notNow, false",
    "a1=never, false"
  })
  void itStaysWhileItIsUseful(String change, boolean useful) {
    switch (change) {
      case "nothing" -> {}
      case "cancelled" -> request.wanted = 0;
      case "blacklisted" -> request.blacklist.add("a1");
      case "strict for another host" ->
          request.relaxes.putAll(Map.of("a2", true, "/a", false, "*", false));
      case "shrunk" -> node.total = 15;
      case "silent for a while" -> node.heardAt = -6000;
      case "silent for long" -> node.heardAt = -6001;
      case "in an exclusive partition" -> node.partition = "gpu";
      case "in a non-exclusive partition" -> {
        node.partition = "gpu";
        node.nonExclusive = true;
      }
      case "for another partition" -> request.partition = "gpu";
      default -> verdicts = change;
    }

    assertThat(review(0).isStillUseful()).isEqualTo(useful);
  }

  @ParameterizedTest(name = "{0} GB used, {1} killable, silent {2} ms, looking beyond {3}")
  @CsvSource({
    "48, 0, 0, true, true",
    "50, 2, 0, true, true",
    "50, 0, 0, true, false",
    "50, 0, 0, false, true",
    "0, 0, 2001, true, false"
  })
  void itIsTriedWhenItFitsOrMustBeRenewed(
      long used, long killable, long silence, boolean looksBeyond, boolean tried) {
    node.used = used;
    node.killable = killable;
    node.heardAt = -silence;

    assertThat(review(0).isWorthTrying(looksBeyond)).isEqualTo(tried);
  }

  @ParameterizedTest
  @CsvSource({"2, 2, 10, NONE", "1, 2, 11, OF_REQUEST", "2, 2, 11, OF_APPLICATION"})
  void surplus(int wanted, int own, int all, ReservationReview.Surplus surplus) {
    request.wanted = wanted;
    request.reservations = own;
    request.applicationReservations = all;

    assertThat(review(0).surplus(10)).isEqualTo(surplus);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, the time, where something finished at 10 s, the filter's verdicts, the target
    "not before its time, 29999, a2 a3, ,",
    "to the closest lively node, 30000, a2 a3, , a2",
    "past one where nothing finished, 30000, a3, , a3",
    "nowhere if all are as still, 30000, '', ,",
    "not while its own node makes progress, 39999, a1 a2, ,",
    "past a refused node, 30000, a2 a3, a2=notNow, a3",
    "past an avoided node, 30000, a2 a3, a2=avoid, a3",
    "to an avoided node if there is no other, 30000, a2, a2=avoid, a2"
  })
  void itMoves(String name, long now, String lively, String verdicts, String target) {
    this.verdicts = verdicts;
    pool.nodes.values().stream()
        .filter(one -> lively.contains(one.name))
        .forEach(one -> one.releasedAt = 10_000);

    assertThat(review(now).livelierNode(stall, () -> pool.index, PATIENCE))
        .isSameAs(pool.nodes.get(target));
  }

  private ReservationReview<FakeNode> review(long now) {
    return new ReservationReview<>(request, FakePool.plugins(FakePool.filter(verdicts)), node, now);
  }
}
