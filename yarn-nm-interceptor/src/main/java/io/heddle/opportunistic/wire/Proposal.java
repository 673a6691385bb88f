package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.AskKey;
import org.apache.hadoop.classification.InterfaceAudience;

/** A container that the interceptor has placed and minted, for the processor to record. */
@InterfaceAudience.Private
public final class Proposal {
  public final AskKey key;

  /** False if the container is wanted on its node only provided that it runs at once. */
  public final boolean mayQueue;

  public final byte[] tokenIdentifier;
  public final byte[] tokenPassword;

  public Proposal(AskKey key, boolean mayQueue, byte[] tokenIdentifier, byte[] tokenPassword) {
    this.key = key;
    this.mayQueue = mayQueue;
    this.tokenIdentifier = tokenIdentifier;
    this.tokenPassword = tokenPassword;
  }

  static void write(Encoder out, Proposal proposal) {
    out.key(proposal.key)
        .flag(proposal.mayQueue)
        .bytes(proposal.tokenIdentifier)
        .bytes(proposal.tokenPassword);
  }

  static Proposal read(Decoder in) throws MalformedException {
    return new Proposal(in.key(), in.flag(), in.bytes(), in.bytes());
  }
}
