package io.heddle.opportunistic.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AskBookTest {
  private static final AskKey KEY = new AskKey(1, 0, new Size(1024, 1));
  private static final Grant ON_A = new Grant(KEY, "a:1", "a", "/r");

  private static Ask ask(String place, int count) {
    return new Ask(KEY, place, count, true, null);
  }

  @Test
  void aCountReplacesTheLastAndTheOldBookIsUnchanged() {
    AskBook first = AskBook.EMPTY.with(List.of(ask("*", 5)));

    assertThat(first.with(List.of(ask("*", 2))).waiting()).isEqualTo(2);
    assertThat(first.less(List.of(ON_A)).waiting()).isEqualTo(4);
    assertThat(first.waiting()).isEqualTo(5);
  }

  @Test
  void aGrantCountsAgainstItsHostItsRackAndTheTotal() {
    AskBook book = AskBook.EMPTY.with(List.of(ask("a", 1), ask("b", 1), ask("/r", 2), ask("*", 3)));

    assertThat(book.less(List.of(ON_A)).asks())
        .extracting(ask -> ask.place + "=" + ask.count)
        .containsExactly("b=1", "/r=1", "*=2");
  }

  @Test
  void aFilledRequestKeepsItsOtherHostsUntilItIsCancelled() {
    AskBook filled =
        AskBook.EMPTY.with(List.of(ask("a", 1), ask("b", 1), ask("*", 1))).less(List.of(ON_A));

    assertThat(filled.wantedPlaces(9, new Random(1))).isEmpty();
    assertThat(filled.with(List.of(ask("*", 1))).wantedPlaces(9, new Random(1)))
        .containsExactly("b");
    assertThat(filled.with(List.of(ask("*", 0))).size()).isZero();
  }

  @Test
  void leftoversOfFilledRequestsGiveWayAtTheLimit() {
    List<Ask> leftovers =
        IntStream.range(0, AskBook.MAX_ASKS).mapToObj(host -> ask("h" + host, 1)).toList();
    Ask fresh = new Ask(new AskKey(2, 0, KEY.size), "*", 1, true, null);

    assertThat(AskBook.EMPTY.with(leftovers).with(List.of(fresh)).asks()).containsExactly(fresh);
  }

  @Property(seed = "13", tries = 300)
  void cancelledAsksLeaveNothing(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> places = List.of("*", "a", "b", "/r");
    AskBook book = AskBook.EMPTY;
    List<Ask> withdrawals = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      AskKey key =
          new AskKey(random.nextInt(3), random.nextInt(3), new Size(512L << random.nextInt(2), 1));
      String place = places.get(random.nextInt(places.size()));
      book = book.with(List.of(new Ask(key, place, random.nextInt(4), random.nextBoolean(), null)));
      book = book.less(Collections.nCopies(random.nextInt(2), new Grant(key, "a:1", "a", "/r")));
      withdrawals.add(new Ask(key, place, 0, true, null));
    }
    for (Ask withdrawal : withdrawals) {
      book = book.with(List.of(withdrawal));
    }

    assertThat(book.size()).isZero();
    assertThat(book.waiting()).isZero();
  }
}
