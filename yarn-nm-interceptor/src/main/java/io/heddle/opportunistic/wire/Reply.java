package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.Grant;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What the processor adds to the ResourceManager's answer. The ResourceManager repeats an answer
 * that got lost, so a reply makes sense without the call that caused it.
 */
@InterfaceAudience.Private
public final class Reply {
  /** Tells the interceptor to pass the attempt's asks on, since the ResourceManager serves them. */
  public static final Reply PASS_ON =
      new Reply(false, 0, Collections.emptyList(), 0, Collections.emptyList(), false, null);

  /** False in {@link #PASS_ON} alone. */
  public final boolean intercepted;

  public final long sequence;

  /** The proposals that were recorded. */
  public final List<Grant> grants;

  /** How many proposals were refused. */
  public final int refused;

  /** Blacklisted nodes and racks that proposals named. */
  public final List<String> blacklisted;

  /** Whether the processor believes that asks still wait, and so expects the next call too. */
  public final boolean asksWait;

  /** Null if the call's key is unknown, as between an RM's restart and the NM's reconnection. */
  public final @Nullable Briefing briefing;

  public Reply(
      long sequence,
      List<Grant> grants,
      int refused,
      List<String> blacklisted,
      boolean asksWait,
      @Nullable Briefing briefing) {
    this(true, sequence, grants, refused, blacklisted, asksWait, briefing);
  }

  private Reply(
      boolean intercepted,
      long sequence,
      List<Grant> grants,
      int refused,
      List<String> blacklisted,
      boolean asksWait,
      @Nullable Briefing briefing) {
    this.intercepted = intercepted;
    this.sequence = sequence;
    this.grants = grants;
    this.refused = refused;
    this.blacklisted = blacklisted;
    this.asksWait = asksWait;
    this.briefing = briefing;
  }

  /** The bytes to send. */
  public byte[] encode() {
    Encoder out = new Encoder().number(Envelope.VERSION).flag(intercepted).number(sequence);
    out.list(
        grants,
        (to, grant) -> to.key(grant.key).text(grant.nodeId).text(grant.nodeName).text(grant.rack));
    out.number(refused).list(blacklisted, Encoder::text).flag(asksWait).flag(briefing != null);
    if (briefing != null) {
      briefing.write(out);
    }
    return out.toBytes();
  }

  /** Reads a reply of this release's version. */
  public static Reply decode(byte[] bytes) throws MalformedException {
    Decoder in = new Decoder(bytes);
    int version = in.count("the version");
    if (version != Envelope.VERSION) {
      throw new MalformedException(
          "it is of version " + version + ", and this NodeManager speaks " + Envelope.VERSION);
    }
    Reply reply =
        new Reply(
            in.flag(),
            in.number(),
            in.list(
                "the number of grants",
                Call.MAX_PROPOSALS,
                from -> new Grant(from.key(), from.text(), from.text(), from.text())),
            in.count("the number of refusals"),
            in.list("the number of blacklisted places", Call.MAX_PROPOSALS, Decoder::text),
            in.flag(),
            in.flag() ? Briefing.read(in) : null);
    in.end();
    return reply;
  }
}
