package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Intent;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** A container that the interceptor has placed and minted, for the processor to record. */
@InterfaceAudience.Private
public final class Proposal {
  private static final List<Intent> INTENTS =
      Collections.unmodifiableList(Arrays.asList(Intent.RUN, Intent.QUEUE, Intent.STAND_IN));

  public final AskKey key;

  public final Intent intent;

  public final byte[] tokenIdentifier;
  public final byte[] tokenPassword;

  public Proposal(AskKey key, Intent intent, byte[] tokenIdentifier, byte[] tokenPassword) {
    this.key = key;
    this.intent = intent;
    this.tokenIdentifier = tokenIdentifier;
    this.tokenPassword = tokenPassword;
  }

  static void write(Encoder out, Proposal proposal) {
    out.key(proposal.key)
        .number(INTENTS.indexOf(proposal.intent))
        .bytes(proposal.tokenIdentifier)
        .bytes(proposal.tokenPassword);
  }

  static Proposal read(Decoder in) throws MalformedException {
    return new Proposal(
        in.key(),
        INTENTS.get(in.number("an intent", 0, INTENTS.size() - 1)),
        in.bytes(),
        in.bytes());
  }
}
