package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.wire.MalformedException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AttemptStateTest {
  /** An entry as release 0.1.0 stores it. These bytes must never be changed. */
  private static final String FORMAT_1 =
      "02" // format 1
          + "02" // intercepted
          + "54" // sequence 42
          + "04" // two asks
          + "060e801004" // priority 3, id 7, 1024 MB, 2 vcores
          + "020667707502" // one further type: gpu, 1
          + "046831020200" // at h1: 1, relaxed, no label
          + "060e801004020667707502" // the same key
          + "022a0a00020866617374" // at *: 5, strict, label fast
          + "04062f7232046839"; // blacklisted: /r2 and h9

  @Test
  void formatOneCanBeOpened() throws MalformedException {
    AttemptState state = AttemptState.decode(HexFormat.of().parseHex(FORMAT_1));

    AskKey key = new AskKey(3, 7, new Size(1024, 2, Map.of("gpu", 1L)));
    assertThat(AttemptState.STORE_KEY).isEqualTo("heddle-opportunistic");
    assertThat(state.intercepted).isTrue();
    assertThat(state.sequence).isEqualTo(42);
    assertThat(state.book.asks())
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactly(new Ask(key, "h1", 1, true, null), new Ask(key, "*", 5, false, "fast"));
    assertThat(state.blacklist).containsExactly("/r2", "h9");
    assertThat(HexFormat.of().formatHex(state.encode())).isEqualTo(FORMAT_1);
  }

  @Test
  void aLaterFormatOrADamagedEntryIsRefused() {
    assertThatThrownBy(
            () -> AttemptState.decode(HexFormat.of().parseHex("04" + FORMAT_1.substring(2))))
        .hasMessage("it is in format 2, and this release reads 1");
    assertThatThrownBy(
            () -> AttemptState.decode(HexFormat.of().parseHex(FORMAT_1.substring(0, 30))))
        .isInstanceOf(MalformedException.class);
  }

  @Test
  void whatIsStoredCanBeReadBackWhateverAnAmBlacklists() throws MalformedException {
    AttemptState state =
        AttemptState.REGISTERED.withBlacklist(
            List.of("x".repeat(5000), "€".repeat(1024), "h"), List.of("h"));

    assertThat(AttemptState.decode(state.encode()).blacklist).containsExactly("€".repeat(1024));
  }
}
