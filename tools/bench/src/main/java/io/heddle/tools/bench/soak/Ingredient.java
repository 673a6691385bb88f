package io.heddle.tools.bench.soak;

import java.util.Locale;

/** What a soak can do without, to narrow down the cause of a failure. */
enum Ingredient {
  GANGS,
  /** Caps, and rules about the kinds of nodes. */
  RULES,
  PREEMPTION,
  LENDING,
  /** Nodes that report healthy and fail every container. */
  BREAKAGES,
  LABELS,
  /** The off switch. */
  SWITCHES,
  MOVES,
  REFRESHES,
  /** Nodes that drain, turn unhealthy, leave and join. */
  OUTAGES,
  /** Masters that fail, and their jobs' next attempts. */
  ATTEMPTS,
  /** Containers that grow and shrink. */
  RESIZES;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
