package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Size;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/** Reads what an {@link Encoder} wrote, and refuses anything else. */
@InterfaceAudience.Private
public final class Decoder {
  /** The most characters in the name of a host, rack, label or resource type. */
  public static final int MAX_TEXT = 1024;

  private static final int MAX_RESOURCE_TYPES = 256;

  /** Reads one item of a list. */
  public interface Reader<T> {
    T read(Decoder in) throws MalformedException;
  }

  private final byte[] bytes;
  private int position;

  public Decoder(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Reads any number. */
  public long number() throws MalformedException {
    long bits = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      if (position == bytes.length) {
        throw new MalformedException("it ends early, at byte " + position);
      }
      byte next = bytes[position++];
      bits |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (bits >>> 1) ^ -(bits & 1);
      }
    }
    throw new MalformedException("a number is too long, at byte " + position);
  }

  /** Reads a number within bounds. */
  public int number(String what, int min, int max) throws MalformedException {
    long value = number();
    if (value < min || value > max) {
      throw new MalformedException(
          what + " is " + value + ", not " + min + " to " + max + ", at byte " + position);
    }
    return (int) value;
  }

  /** Reads a number that is not negative. */
  public int count(String what) throws MalformedException {
    return number(what, 0, Integer.MAX_VALUE);
  }

  /** Reads a flag. */
  public boolean flag() throws MalformedException {
    return number("a flag", 0, 1) == 1;
  }

  /** Reads a byte string. */
  public byte[] bytes() throws MalformedException {
    int length = length("a byte string's length", Integer.MAX_VALUE);
    position += length;
    return Arrays.copyOfRange(bytes, position - length, position);
  }

  /** Reads a text. */
  public String text() throws MalformedException {
    // A character takes up to three bytes.
    int length = length("a text's length", 3 * MAX_TEXT);
    position += length;
    return new String(bytes, position - length, length, StandardCharsets.UTF_8);
  }

  /** Reads a list. */
  public <T> List<T> list(String what, int max, Reader<T> reader) throws MalformedException {
    int count = length(what, max);
    List<T> items = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      items.add(reader.read(this));
    }
    return items;
  }

  /** Reads a size. Its amounts may be negative, as an AM's may. */
  public Size size() throws MalformedException {
    long memoryMb = number();
    long vcores = number();
    Map<String, Long> others = new HashMap<>();
    for (int left = length("the number of resource types", MAX_RESOURCE_TYPES); left > 0; left--) {
      others.put(text(), number());
    }
    return new Size(memoryMb, vcores, others);
  }

  /** Reads a key. */
  public AskKey key() throws MalformedException {
    return new AskKey(number("a priority", Integer.MIN_VALUE, Integer.MAX_VALUE), number(), size());
  }

  /** Reads an ask. */
  public Ask ask() throws MalformedException {
    return new Ask(key(), text(), count("an ask's count"), flag(), flag() ? text() : null);
  }

  /** Checks that nothing is left. */
  public void end() throws MalformedException {
    if (position != bytes.length) {
      throw new MalformedException((bytes.length - position) + " bytes follow its end");
    }
  }

  private int length(String what, int max) throws MalformedException {
    int length = number(what, 0, max);
    if (length > bytes.length - position) {
      throw new MalformedException(what + " is " + length + ", past the end, at byte " + position);
    }
    return length;
  }
}
