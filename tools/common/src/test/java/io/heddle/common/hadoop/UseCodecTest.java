package io.heddle.common.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.LocalFiles;
import io.heddle.common.measure.NodeUse;
import io.heddle.common.measure.UseTotals;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.junit.jupiter.api.Test;

class UseCodecTest {
  private static final NodeUse USE =
      new NodeUse(
          1,
          true,
          2,
          List.of(
              new ApplicationUse(
                  3,
                  4,
                  new UseTotals(5, 6, 7, 8),
                  new LocalFiles(9, -1, true),
                  List.of(new ContainerUse(10, 1L << 41, 11, 12, 13, 14, 15, true)))));

  @Test
  void aReportTravelsWholeAndLeavesTheStatusAsItWas() throws IOException {
    NodeHealthStatus plain = NodeHealthStatus.newInstance(false, "a full disk", 7);
    NodeHealthStatus carrying = UseCarrier.with(plain, USE);

    assertThat(UseCarrier.in(carrying)).usingRecursiveComparison().isEqualTo(USE);
    assertThat(carrying.getHealthReport()).isEqualTo("a full disk");
    assertThat(UseCarrier.kept(carrying).get()).usingRecursiveComparison().isEqualTo(USE);
    assertThat(UseCarrier.in(plain)).isNull();
  }

  /** Each byte is twice its number. */
  @Test
  void furtherNumbersInARowAreSkippedAndAnotherVersionIsRefused() throws IOException {
    assertThat(UseCodec.decode(ByteString.copyFrom(new byte[] {2, 10, 0, 14, 2, 18, 99})))
        .usingRecursiveComparison()
        .isEqualTo(new NodeUse(7, true, 9, List.of()));
    assertThatThrownBy(() -> UseCodec.decode(ByteString.copyFrom(new byte[] {4})))
        .hasMessageContaining("its version is 2");
  }

  @Test
  void aReportThatIsCutShortOrTooLongIsRefused() throws IOException {
    ByteString whole = UseCodec.encode(USE);
    for (int length = 0; length < whole.size(); length++) {
      ByteString part = whole.substring(0, length);
      assertThatThrownBy(() -> UseCodec.decode(part)).isInstanceOf(IOException.class);
    }
    assertThatThrownBy(() -> UseCodec.decode(ByteString.copyFrom(new byte[UseCodec.MAX_BYTES + 1])))
        .hasMessageContaining("the limit");
  }
}
