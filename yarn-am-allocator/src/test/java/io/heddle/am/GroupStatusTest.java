package io.heddle.am;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ObjectInputStream;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class GroupStatusTest {
  /** As release 0.1.0 wrote it. */
  private static final String SERIALIZED =
      """
      rO0ABXNyABhpby5oZWRkbGUuYW0uR3JvdXBTdGF0dXMAAAAAAAAAAQIABkkABGhlbGRJAAZyb3VuZHNJAAZ3YW50
      ZWRMAAZyZWFzb250ACFMaW8vaGVkZGxlL2FtL0dyb3VwU3RhdHVzJFJlYXNvbjtMAAVzdGF0ZXQAIExpby9oZWRk
      bGUvYW0vR3JvdXBTdGF0dXMkU3RhdGU7TAAEdGV4dHQAEkxqYXZhL2xhbmcvU3RyaW5nO3hwAAAACQAAAAMAAAAK
      fnIAH2lvLmhlZGRsZS5hbS5Hcm91cFN0YXR1cyRSZWFzb24AAAAAAAAAABIAAHhyAA5qYXZhLmxhbmcuRW51bQAA
      AAAAAAAAEgAAeHB0AAdOT19ST09NfnIAHmlvLmhlZGRsZS5hbS5Hcm91cFN0YXR1cyRTdGF0ZQAAAAAAAAAAEgAA
      eHEAfgAGdAAGRkFJTEVEdAAEdGV4dA==
      """;

  @Test
  void serialFormOfTheFirstReleaseStillReads() throws Exception {
    byte[] bytes = Base64.getMimeDecoder().decode(SERIALIZED);

    GroupStatus status =
        (GroupStatus) new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();

    assertThat(status.state()).isEqualTo(GroupStatus.State.FAILED);
    assertThat(status.reason()).isEqualTo(GroupStatus.Reason.NO_ROOM);
    assertThat(status.wanted()).isEqualTo(10);
    assertThat(status.held()).isEqualTo(9);
    assertThat(status.rounds()).isEqualTo(3);
    assertThat(status).hasToString("text");
  }
}
