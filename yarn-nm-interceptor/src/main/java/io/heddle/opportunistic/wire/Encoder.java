package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Size;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Writes values as bytes. Numbers are zigzag varints; texts, byte strings and lists follow their
 * length. The NodeManager's state store holds these encodings, so none may ever change.
 */
@InterfaceAudience.Private
public final class Encoder {
  private byte[] buffer = new byte[256];
  private int length;

  /** Writes a number. */
  public Encoder number(long value) {
    reserve(10);
    long bits = (value << 1) ^ (value >> 63);
    while ((bits & ~0x7FL) != 0) {
      buffer[length++] = (byte) (bits | 0x80);
      bits >>>= 7;
    }
    buffer[length++] = (byte) bits;
    return this;
  }

  /** Writes 1 or 0. */
  public Encoder flag(boolean value) {
    return number(value ? 1 : 0);
  }

  /** Writes a byte string. */
  public Encoder bytes(byte[] value) {
    number(value.length).reserve(value.length);
    System.arraycopy(value, 0, buffer, length, value.length);
    length += value.length;
    return this;
  }

  /** Writes a text as UTF-8. */
  public Encoder text(String value) {
    return bytes(value.getBytes(StandardCharsets.UTF_8));
  }

  /** Writes a list. */
  public <T> Encoder list(Collection<T> items, BiConsumer<Encoder, T> writer) {
    number(items.size());
    items.forEach(item -> writer.accept(this, item));
    return this;
  }

  /** Writes memory, vcores and a list of further types, each a name and an amount. */
  public Encoder size(Size size) {
    return number(size.memoryMb)
        .number(size.vcores)
        .list(
            size.others.entrySet(), (out, type) -> out.text(type.getKey()).number(type.getValue()));
  }

  /** Writes priority, allocation request id and size. */
  public Encoder key(AskKey key) {
    return number(key.priority).number(key.requestId).size(key.size);
  }

  /** Writes key, place, count, relaxed locality, whether there is a label and, if so, the label. */
  public Encoder ask(Ask ask) {
    key(ask.key).text(ask.place).number(ask.count).flag(ask.relaxLocality).flag(ask.label != null);
    return ask.label == null ? this : text(ask.label);
  }

  /** What has been written. */
  public byte[] toBytes() {
    return Arrays.copyOf(buffer, length);
  }

  private void reserve(int more) {
    if (length + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * (length + more));
    }
  }
}
