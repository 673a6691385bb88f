package io.heddle.opportunistic.wire;

import java.util.Optional;
import org.apache.hadoop.classification.InterfaceAudience;

/** A call with the proof that a NodeManager sent it. It starts with the messages' version. */
@InterfaceAudience.Private
public final class Envelope {
  /** The version of the messages. Every call and reply of every release starts with its own. */
  public static final int VERSION = 1;

  /** The most bytes in a call. */
  public static final int MAX_BYTES = 4 << 20;

  public final byte[] signature;

  /** An encoded {@link Call}. */
  public final byte[] body;

  public Envelope(byte[] signature, byte[] body) {
    this.signature = signature;
    this.body = body;
  }

  /** The bytes to send. */
  public byte[] encode() {
    return new Encoder().number(VERSION).bytes(signature).bytes(body).toBytes();
  }

  /** Reads an envelope; empty if it is of another version. */
  public static Optional<Envelope> decode(byte[] bytes) throws MalformedException {
    checkLength(bytes.length);
    Decoder in = new Decoder(bytes);
    if (in.count("the version") != VERSION) {
      return Optional.empty();
    }
    Envelope envelope = new Envelope(in.bytes(), in.bytes());
    in.end();
    return Optional.of(envelope);
  }

  /** Refuses an oversized call, which need not be copied first. */
  public static void checkLength(int length) throws MalformedException {
    if (length > MAX_BYTES) {
      throw new MalformedException("it has " + length + " bytes, and the limit is " + MAX_BYTES);
    }
  }
}
