package io.heddle.rm.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which node a request gets under Spread. Nodes have 64 GB, and the wait for locality is 1 s. */
class NodeSelectorTest {
  private static final long WAIT = 1000;

  private final AskState state = new AskState();
  private String verdicts;
  private long epoch;
  private Wait refusal;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, used GB, places of an ask for 4 GB, at once, after the wait
    "the emptiest of all, a1=8 a2=4 b1=6, *, a2, a2",
    "a wanted host though others are emptier, a1=60 a2=0, a1 /a, a1, a1",
    "the emptiest of the wanted hosts, a1=60 b1=50 c1=0, a1 b1 /a /b, b1, b1",
    "a host counts only with its rack, a1=60 b1=0, a1, b1, b1",
    "a busy host and then its rack, a1=64 a2=56 b1=0, a1 /a, waits, a2",
    "a busy host and then anywhere, a1=64 a2=64 b1=0, a1 /a, waits, b1",
    "no wait for an unknown host, a2=56 b1=0, a1 /a, a2, a2",
    "the emptiest of a wanted rack, a1=40 a2=30 b1=0, /a, a2, a2",
    "a busy rack and then anywhere, a1=64 b1=0, /a, waits, b1",
    "a strict host or nothing, a1=64 a2=0, a1 /a! *!, nothing, nothing",
    "a strict host is reserved at once, a1=62 a2=0, a1 /a! *!, reserve a1, reserve a1",
    "a strict rack or nothing, a1=64 b1=0, /a *!, nothing, nothing",
    "the closest to fitting is reserved, a1=63 a2=61 b1=62, *, reserve a2, reserve a2",
    "a node with no room at all is not, a1=64 a2=64, *, nothing, nothing",
    "no reservation while holding out, a1=62 b1=61, a1 /a, waits, reserve b1"
  })
  void locality(String name, String used, String places, String atOnce, String afterTheWait) {
    FakePool pool = FakePool.spread(used);
    FakeRequest request = new FakeRequest(4, places);

    assertThat(choose(pool, request, 0)).isEqualTo(atOnce);
    assertThat(choose(pool, request, WAIT - 1)).isEqualTo(atOnce);
    assertThat(choose(pool, request, WAIT)).isEqualTo(afterTheWait);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, used GB, places, the filter's verdicts, at once, after the wait
    "never, a1=0 a2=8, *, a1=never, a2, a2",
    "not now, a1=0 a2=8, *, a1=notNow, a2, a2",
    "avoided comes last, a1=0 a2=60, *, a1=avoid, a2, a2",
    "avoided comes after other racks, a1=0 b1=60, a1 /a, a1=avoid, b1, b1",
    "avoided comes before a reservation, a1=0 a2=62, *, a1=avoid, a1, a1",
    "among the avoided a wanted host wins, a1=8 b1=0, a1 /a, a1=avoid b1=avoid, a1, a1",
    "a host that is refused for now is waited for, a1=0 a2=0, a1 /a, a1=notNow, waits, a2",
    "one that is refused for good is not, a1=64 a2=0, a1 /a, a1=never, a2, a2",
    "a refused node is not reserved, a1=61 a2=62 b1=63, *, a1=never a2=notNow, reserve b1, reserve b1",
    "an avoided node is reserved last, a1=61 a2=63, *, a1=avoid, reserve a2, reserve a2",
    "but it is reserved, a1=61 a2=64, *, a1=avoid, reserve a1, reserve a1",
    "all refused, a1=0 a2=0, *, a1=never a2=notNow, nothing, nothing"
  })
  void filters(
      String name,
      String used,
      String places,
      String verdicts,
      String atOnce,
      String afterTheWait) {
    this.verdicts = verdicts;
    locality(name, used, places, atOnce, afterTheWait);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blacklisted", "too small", "silent", "in another partition"})
  void itDoesNotWaitForAHostThatIs(String unfit) {
    FakePool pool = FakePool.spread("a1=64 a2=32 b1=0");
    FakeRequest request = new FakeRequest(4, "a1 /a");
    switch (unfit) {
      case "blacklisted" -> request.blacklist.add("a1");
      case "too small" -> pool.change("a1", node -> node.total = 2);
      case "silent" -> pool.change("a1", node -> node.heardAt = -2001);
      default -> pool.change("a1", node -> node.partition = "gpu");
    }

    assertThat(choose(pool, request, 0)).isEqualTo("a2");
  }

  @Test
  void aSilentNodeIsPassedOver() {
    FakePool pool = FakePool.spread("a1=0 a2=32");
    pool.change("a1", node -> node.heardAt = 0);

    assertThat(choose(pool, new FakeRequest(4, "*"), 2000)).isEqualTo("a1");
    assertThat(choose(pool, new FakeRequest(4, "*"), 2001)).isEqualTo("a2");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "free room comes first, a1=64 a2=60, *, a2",
    "then killable room, a1=64 a2=64, *, kill a1",
    "with a reservation to fall back on, a1=64 a2=62, *, kill a1 reserve a2",
    "holding out it kills on its own host, a1=64 a2=0, a1 /a, waits kill a1",
    "and on no other, a1=64 a2=64, a2 /a, waits"
  })
  void withEightGbKillableOnA1(String name, String used, String places, String choice) {
    FakePool pool = FakePool.spread(used);
    pool.change("a1", node -> node.killable = 8);
    pool.killable = true;

    assertThat(choose(pool, new FakeRequest(4, places), 0)).isEqualTo(choice);
  }

  @ParameterizedTest(name = "{0} wanted, {1} reserved, {2} by the application")
  @CsvSource({"2, 1, 9, reserve a1", "2, 2, 2, nothing", "2, 1, 10, nothing"})
  void reservationsStayWithinTheirLimits(int wanted, int own, int all, String choice) {
    FakeRequest request = new FakeRequest(4, "*");
    request.wanted = wanted;
    request.reservations = own;
    request.applicationReservations = all;

    assertThat(choose(FakePool.spread("a1=62"), request, 0)).isEqualTo(choice);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, GB, places, blacklist, why it waits
    "some node may serve it, 16, *, a1, FIRST_IN_LINE",
    "all are blacklisted, 16, *, /a, BARRED",
    "none is large enough, 65, *, '', BARRED",
    "its host is busy, 16, a1 /a! *!, '', STANDING_ASIDE",
    "its host is unknown, 16, a9 /a! *!, '', BARRED"
  })
  void onlyARequestThatSomeNodeMayServeWaitsForRoom(
      String name, long gb, String places, String blacklisted, Wait.Kind kind) {
    FakeRequest request = new FakeRequest(gb, places);
    request.blacklist.add(blacklisted);

    choose(FakePool.spread("a1=64 a2=64"), request, 0);

    assertThat(refusal.kind).isEqualTo(kind);
  }

  @Test
  void aNodeThatIsBeingClearedIsForItsAskAlone() {
    FakePool pool = FakePool.spread("a1=0 a2=32");
    FakeRequest owner = new FakeRequest(4, "*");
    pool.change("a1", node -> node.holdFor(owner));

    assertThat(choose(pool, new FakeRequest(4, "*"), 0)).isEqualTo("a2");
    assertThat(choose(pool, owner, 0)).isEqualTo("a1");
  }

  @Test
  void afterALongSearchOnlyRoomOnItsOwnNodesWakesAnAsk() {
    FakePool pool = FakePool.spread("");
    FakeRequest request = new FakeRequest(4, "*");
    request.reservations = 1;
    for (int i = 0; i < 999; i++) {
      pool.update(new FakeNode("a" + i, 0));
    }
    pool.update(new FakeNode("b1", 64));
    request.blacklist.add("/a");

    assertThat(choose(pool, request, 0)).isEqualTo("nothing");

    pool.change("a1", node -> node.total = 128);
    assertThat(refusal.until.isMet(9000)).isFalse();
    pool.change("b1", node -> node.used = 60);
    assertThat(refusal.until.isMet(9000)).isTrue();
  }

  @Test
  void aRequestThatHoldsOutForARackTakesItAsSoonAsItHasRoom() {
    FakePool pool = FakePool.spread("a1=64 b1=0");
    FakeRequest request = new FakeRequest(4, "/a");
    assertThat(choose(pool, request, 0)).isEqualTo("waits");

    pool.change("a1", node -> node.killable = 4);
    pool.killable = true;
    assertThat(choose(pool, request, 1)).isEqualTo("waits kill a1");
    pool.change("a1", node -> node.used = 60);
    assertThat(choose(pool, request, 2)).isEqualTo("a1");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, places, nodes that miss its constraints, may reserve, kind, room that leaves it
    // asleep, room that wakes it
    "any node will do, *, , false, FIRST_IN_LINE, b1=3, b1=4",
    "any room would let it reserve, *, , true, FIRST_IN_LINE, b1=0, b1=1",
    "holding out for a host, a1 /a, , true, FIRST_IN_LINE, a2=64, a1=4",
    "holding out for a rack, /a, , true, FIRST_IN_LINE, b1=64, a2=4",
    "strict for a host, a1 /a! *!, , false, STANDING_ASIDE, a2=64, a1=4",
    "strict for a rack, /a *!, , true, STANDING_ASIDE, b1=64, a2=1",
    "one node meets its constraints, *, a1 b1, false, STANDING_ASIDE, a1=64, a2=4",
    "none does, *, a1 a2 b1, true, BARRED, a1=64,"
  })
  void onAFullClusterItSleepsUntilThereIsRoomThatItCanUse(
      String name,
      String places,
      String unmet,
      boolean mayReserve,
      Wait.Kind kind,
      String useless,
      String useful) {
    FakePool pool = FakePool.spread("a1=64 a2=64 b1=64");
    FakeRequest request = new FakeRequest(4, places);
    request.reservations = mayReserve ? 0 : 1;
    request.unmet.addAll(unmet == null ? List.of() : List.of(unmet.split(" ")));
    Consumer<String> free =
        room ->
            pool.change(
                room.split("=")[0], node -> node.used = 64 - Long.parseLong(room.split("=")[1]));
    choose(pool, request, 0);

    assertThat(refusal.kind).isEqualTo(kind);
    free.accept(useless);
    assertThat(refusal.until.isMet(WAIT - 1)).isFalse();
    if (useful != null) {
      free.accept(useful);
      assertThat(refusal.until.isMet(1)).isTrue();
    }
  }

  @Test
  void aPluginsRefusalStandsForASecond() {
    verdicts = "a1=notNow";
    choose(FakePool.spread("a1=0"), new FakeRequest(4, "*"), 0);

    assertThat(refusal.holdsUpLessUrgent()).isFalse();
    assertThat(refusal.until.until()).isEqualTo(1000);
  }

  @Test
  void aPolicyThatFailsTwiceIsPassedOverForOneContainer() {
    state.policyFailed();
    assertThat(state.trustsPolicy()).isTrue();
    state.policyFailed();
    assertThat(state.trustsPolicy()).isFalse();
    state.placed(1);
    assertThat(state.trustsPolicy()).isTrue();
  }

  private String choose(FakePool pool, FakeRequest request, long now) {
    FitCheck filters =
        verdicts == null ? FakePool.plugins() : FakePool.plugins(FakePool.filter(verdicts));
    state.enter(++epoch);
    Choice<FakeNode> choice =
        new NodeSelector<>(request, state, filters, pool.index, pool, now)
            .choose(WAIT, true, 10, () -> null);
    refusal = choice.refusal;
    if (choice.free != null) {
      return choice.free.name;
    }
    String words =
        (state.localityWait.isWaiting() ? "waits" : "")
            + (choice.killable == null ? "" : " kill " + choice.killable.name)
            + (choice.closest == null ? "" : " reserve " + choice.closest.name);
    return words.isEmpty() ? "nothing" : words.trim();
  }

  @Test
  void theFirstSearchToMeetASilentNodeClosesIt() {
    FakePool pool = FakePool.spread("a1=0 a2=32");
    pool.nodes.get("a1").heardAt = -3000;

    assertThat(choose(pool, new FakeRequest(4, "*"), 0)).isEqualTo("a2");
    assertThat(pool.nodes.values())
        .filteredOn(node -> node.closed)
        .containsExactly(pool.nodes.get("a1"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, used GB, places, the verdict of a1's own filter, choice
    "it comes last, a1=0 a2=32, *, a1=avoid, a2",
    "even as a wanted host, a1=0 a2=32, a1 /a, a1=avoid, a2",
    "but is taken if no other has room, a1=0 a2=64, *, a1=avoid, a1",
    "unless it is set aside, a1=0 a2=64, *, a1=never, nothing"
  })
  void aNodeWithAFilterOfItsOwn(
      String name, String used, String places, String verdict, String choice) {
    FakePool pool = FakePool.spread(used);
    pool.nodes.get("a1").filter = new Filter(FakePool.filter(verdict), Filter.Role.NODE, "");

    assertThat(choose(pool, new FakeRequest(4, places), 0)).isEqualTo(choice);
    // In the same epoch, the second search skips what the first was refused.
    epoch--;
    assertThat(choose(pool, new FakeRequest(4, places), 0)).isEqualTo(choice);
  }
}
