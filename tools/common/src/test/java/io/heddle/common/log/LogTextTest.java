package io.heddle.common.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogTextTest {
  @Test
  void nothingStartsANewLineOrMovesTheCursor() {
    assertThat(LogText.printable("a\r\nb\u0085c\u2028d\u2029e\u001b[2Jé"))
        .isEqualTo("a??b?c?d?e?[2Jé");
  }

  @Test
  void onlyTextAboveTheLimitIsCut() {
    assertThat(LogText.printable("x".repeat(200))).hasSize(200);
    assertThat(LogText.printable("x".repeat(201))).isEqualTo("x".repeat(200) + "...");
    assertThat(LogText.printable("abcd", 3)).isEqualTo("abc...");
  }
}
