package io.heddle.opportunistic.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Sample;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.placement.AskBook;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class WireTest {
  private static final AskKey KEY =
      new AskKey(-3, Long.MAX_VALUE, new Size(-5, 2, Map.of("yarn.io/gpu", 1L)));
  private static final Call CALL =
      new Call(
          7,
          List.of(new Ask(KEY, "hôte", 2, false, null)),
          List.of(new Ask(KEY, "*", Integer.MAX_VALUE, true, "fast")),
          List.of(new Proposal(KEY, Intent.STAND_IN, new byte[] {1, 2, 3}, new byte[] {4})),
          List.of("a", "/rack"));
  private static final NodeLoad NODE =
      new NodeLoad(
              new Site("a:8041", "a", "/rack", "fast", true),
              new Size(4096, 8, Map.of("yarn.io/gpu", 2L)),
              5)
          .plus(new Size(512, 1, Map.of("yarn.io/gpu", 1L)))
          .plus(new Size(1024, 2));
  private static final Reply REPLY =
      new Reply(
          7,
          List.of(new Grant(KEY, "a:8041", "a", "/rack")),
          2,
          List.of("b"),
          true,
          new Briefing(
              new Rules(new Size(128, 1), new Size(8192, 4), true, "fast", Set.of("own")),
              new Sample(List.of(NODE), true),
              9,
              1L << 41,
              600_000,
              new byte[] {9}));

  @Test
  void messagesSurviveTheTrip() throws MalformedException {
    Envelope opened =
        Envelope.decode(new Envelope(new byte[] {8}, CALL.encode()).encode()).orElseThrow();

    assertThat(opened.signature).containsExactly(8);
    assertThat(Call.decode(opened.body)).usingRecursiveComparison().isEqualTo(CALL);
    assertThat(Reply.decode(REPLY.encode())).usingRecursiveComparison().isEqualTo(REPLY);
    assertThat(Reply.decode(Reply.PASS_ON.encode()).intercepted).isFalse();
  }

  @Property(seed = "21")
  void everyNumberSurvivesTheTrip(@ForAll long number) throws MalformedException {
    assertThat(new Decoder(new Encoder().number(number).toBytes()).number()).isEqualTo(number);
  }

  @Test
  void anotherVersionIsToldApartWhateverFollowsIt() throws MalformedException {
    byte[] later = new Encoder().number(2).text("a new layout").toBytes();

    assertThat(Envelope.decode(later)).isEmpty();
    assertThatThrownBy(() -> Reply.decode(later))
        .hasMessage("it is of version 2, and this NodeManager speaks 1");
  }

  @Test
  void everyTruncationAndAnyTailIsRefused() {
    byte[] whole = CALL.encode();
    for (int length = 0; length <= whole.length + 1; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      if (length != whole.length) {
        assertThatThrownBy(() -> Call.decode(cut)).isInstanceOf(MalformedException.class);
      }
    }
  }

  @Test
  void claimedLengthsAreCheckedBeforeAnythingIsAllocated() {
    assertThatThrownBy(
            () -> Call.decode(new Encoder().number(1).number(Integer.MAX_VALUE).toBytes()))
        .hasMessageStartingWith("the number of asks to validate is 2147483647, not 0 to 10000");
    assertThatThrownBy(
            () -> Envelope.decode(new Encoder().number(1).number(Integer.MAX_VALUE).toBytes()))
        .hasMessageStartingWith("a byte string's length is 2147483647, past the end");
    assertThatThrownBy(() -> Envelope.decode(new byte[Envelope.MAX_BYTES + 1]))
        .hasMessage("it has 4194305 bytes, and the limit is 4194304");
  }

  @Property(seed = "22", tries = 3000)
  void randomBytesAreReadOrRefused(@ForAll byte[] bytes) {
    assertReadOrRefused(() -> Envelope.decode(bytes));
    assertReadOrRefused(() -> Call.decode(bytes));
    assertReadOrRefused(() -> Reply.decode(bytes));
  }

  @Property(seed = "23", tries = 10_000)
  void damagedMessagesAreReadOrRefused(@ForAll long seed) {
    Random random = new Random(seed);

    // The processor goes on to build a book from whatever it can read.
    assertReadOrRefused(
        () -> AskBook.EMPTY.with(Call.decode(damage(CALL.encode(), random)).waiting));
    assertReadOrRefused(() -> Reply.decode(damage(REPLY.encode(), random)));
    assertReadOrRefused(
        () -> Envelope.decode(damage(new Envelope(new byte[20], new byte[9]).encode(), random)));
  }

  private static byte[] damage(byte[] bytes, Random random) {
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int at = random.nextInt(bytes.length - 1);
      switch (random.nextInt(3)) {
        case 0 -> bytes[at] = (byte) random.nextInt();
        case 1 ->
            Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(12)), (byte) 0xFF);
        default -> System.arraycopy(bytes, at + 1, bytes, at, bytes.length - at - 1);
      }
    }
    return bytes;
  }

  private static void assertReadOrRefused(ThrowingCallable decode) {
    Throwable thrown = catchThrowable(decode);
    if (thrown != null) {
      assertThat(thrown).isInstanceOf(MalformedException.class).hasMessageMatching("[ -~]{10,120}");
    }
  }
}
