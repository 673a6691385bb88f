package io.heddle.rm.why;

import org.jspecify.annotations.Nullable;

/** A cause, in the words and numbers of one ask. */
final class Reason {
  final Cause cause;
  final String text;
  final @Nullable String setting;
  final @Nullable String node;

  /** Whether the ask lacks only room or headroom, and so may have the queues save up for it. */
  boolean savesUp;

  Reason(Cause cause, String text, @Nullable String setting) {
    this(cause, text, setting, null);
  }

  Reason(Cause cause, String text, @Nullable String setting, @Nullable String node) {
    this.cause = cause;
    this.text = text;
    this.setting = setting;
    this.node = node;
  }

  Reason savingUp() {
    savesUp = true;
    return this;
  }
}
