package io.heddle.rm.placement;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Why one ask waits, as given by whoever refused it. The page, the application's diagnostics and
 * the activities API all show this value. Immutable.
 */
@InterfaceAudience.Private
public final class Reason {
  public final Cause cause;

  /** Whole sentences. They may hold users' words. */
  public final String text;

  /** The key or the tag that would change the cause, if there is one. */
  public final @Nullable String setting;

  /** The node that the text is about, if there is one. */
  public final @Nullable String node;

  public Reason(Cause cause, String text, @Nullable String setting) {
    this(cause, text, setting, null);
  }

  public Reason(Cause cause, String text, @Nullable String setting, @Nullable String node) {
    this.cause = cause;
    this.text = text;
    this.setting = setting;
    this.node = node;
  }

  public Reason followedBy(String sentence) {
    return new Reason(cause, text + " " + sentence, setting, node);
  }
}
