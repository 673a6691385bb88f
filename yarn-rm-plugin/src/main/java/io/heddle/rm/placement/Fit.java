package io.heddle.rm.placement;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** Whether an ask may use a node, room apart, and if not, who says so. Immutable. */
@InterfaceAudience.Private
public final class Fit {
  /** From the mildest to the strictest. */
  public enum Kind {
    FITS,

    /** The node comes after all others. */
    AVOID,

    /** The node would do, but has missed a few heartbeats. */
    SILENT,

    NOT_NOW,
    NEVER
  }

  /** What a node must get past, in this order. */
  public enum Hurdle {
    PARTITION,
    SIZE,
    BLACKLIST,
    CONSTRAINTS,
    LOCALITY,
    RULE,
    PLUGIN,
    HOLD,
    HEALTH,
    LIVENESS,
    NONE
  }

  static final Fit FITS = new Fit(Kind.FITS, Hurdle.NONE, "");

  public final Kind kind;
  public final Hurdle hurdle;
  public final String reason;

  /** The rule or plugin that spoke, if one did. */
  public final @Nullable Filter filter;

  /** Whether the same holds for every node that agrees with this one in the declared attributes. */
  final boolean coversCohort;

  Fit(Kind kind, Hurdle hurdle, String reason) {
    this(kind, hurdle, reason, null, false);
  }

  Fit(Kind kind, Hurdle hurdle, String reason, @Nullable Filter filter, boolean coversCohort) {
    this.kind = kind;
    this.hurdle = hurdle;
    this.reason = reason;
    this.filter = filter;
    this.coversCohort = coversCohort;
  }

  /** Whether a container may be placed there now, if only as a last resort. */
  public boolean isUsable() {
    return kind.compareTo(Kind.AVOID) <= 0;
  }

  /** Whether room that is being saved up there is worth keeping. */
  public boolean suits() {
    return kind.compareTo(Kind.SILENT) <= 0;
  }

  /** Whether the node may suit once containers have come or gone. */
  public boolean mayComeToSuit() {
    return kind != Kind.NEVER;
  }
}
