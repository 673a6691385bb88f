package io.heddle.rm.why;

import org.jspecify.annotations.Nullable;

/** A cause, in the words and numbers of one ask. */
final class Reason {
  final Cause cause;
  final String text;
  final @Nullable String setting;
  final @Nullable String node;

  Reason(Cause cause, String text, @Nullable String setting) {
    this(cause, text, setting, null);
  }

  Reason(Cause cause, String text, @Nullable String setting, @Nullable String node) {
    this.cause = cause;
    this.text = text;
    this.setting = setting;
    this.node = node;
  }
}
