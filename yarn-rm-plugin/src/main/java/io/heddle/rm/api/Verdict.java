package io.heddle.rm.api;

import static java.util.Objects.requireNonNull;

import org.apache.hadoop.classification.InterfaceAudience;

/** A filter's answer. The activities API shows the reason to whoever asks why a job waits. */
@InterfaceAudience.Public
public final class Verdict {
  /** The kinds of answer, from the mildest to the strictest. Of several, the strictest counts. */
  public enum Kind {
    ALLOW,
    AVOID,
    NOT_NOW,
    NEVER
  }

  /** The node will do. */
  public static final Verdict ALLOW = new Verdict(Kind.ALLOW, "");

  private final Kind kind;
  private final String reason;

  private Verdict(Kind kind, String reason) {
    this.kind = kind;
    this.reason = requireNonNull(reason, "reason");
  }

  /** The node comes after all others that have room. */
  public static Verdict avoid(String reason) {
    return new Verdict(Kind.AVOID, reason);
  }

  /** The node is neither used nor reserved, but an ask that names its host may wait for it. */
  public static Verdict notNow(String reason) {
    return new Verdict(Kind.NOT_NOW, reason);
  }

  /** The node is not used, reserved or waited for. */
  public static Verdict never(String reason) {
    return new Verdict(Kind.NEVER, reason);
  }

  public Kind kind() {
    return kind;
  }

  /** Empty for {@link #ALLOW}. */
  public String reason() {
    return reason;
  }

  @Override
  public String toString() {
    return reason.isEmpty() ? kind.toString() : kind + ": " + reason;
  }
}
