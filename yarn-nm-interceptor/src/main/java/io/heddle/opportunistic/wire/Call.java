package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.Ask;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** What the interceptor adds to a call to the ResourceManager. */
@InterfaceAudience.Private
public final class Call {
  public static final int MAX_TO_VALIDATE = 10_000;
  public static final int MAX_WAITING = 2000;
  public static final int MAX_PROPOSALS = 2500;
  public static final int MAX_PLACES = 512;

  /** What goes with a registration. */
  public static final Call HELLO =
      new Call(
          0,
          Collections.emptyList(),
          Collections.emptyList(),
          Collections.emptyList(),
          Collections.emptyList());

  /** One more than that of the last call whose reply was committed. The reply repeats it. */
  public final long sequence;

  /** One of each kind of this call's asks, for the ResourceManager's own validation. */
  public final List<Ask> toValidate;

  /** The totals of the most urgent requests, before this call's proposals. */
  public final List<Ask> waiting;

  public final List<Proposal> proposals;

  /** Hosts and racks that the sample should include. */
  public final List<String> places;

  public Call(
      long sequence,
      List<Ask> toValidate,
      List<Ask> waiting,
      List<Proposal> proposals,
      List<String> places) {
    this.sequence = sequence;
    this.toValidate = toValidate;
    this.waiting = waiting;
    this.proposals = proposals;
    this.places = places;
  }

  /** The body of an {@link Envelope}. */
  public byte[] encode() {
    return new Encoder()
        .number(sequence)
        .list(toValidate, Encoder::ask)
        .list(waiting, Encoder::ask)
        .list(proposals, Proposal::write)
        .list(places, Encoder::text)
        .toBytes();
  }

  /** Reads the body of an {@link Envelope}. */
  public static Call decode(byte[] body) throws MalformedException {
    Decoder in = new Decoder(body);
    Call call =
        new Call(
            in.number(),
            in.list("the number of asks to validate", MAX_TO_VALIDATE, Decoder::ask),
            in.list("the number of waiting requests", MAX_WAITING, Decoder::ask),
            in.list("the number of containers", MAX_PROPOSALS, Proposal::read),
            in.list("the number of places", MAX_PLACES, Decoder::text));
    in.end();
    return call;
  }
}
