package io.heddle.am.internal.state;

import io.heddle.am.GroupSpec;
import io.heddle.am.SharedCap;

/** The three shapes that a group's asks take. */
enum AskKind {
  PLAIN,
  WIDE,
  EXACT;

  GroupSpec.Builder of(GroupSpec.Builder spec) {
    return switch (this) {
      case PLAIN -> spec;
      case WIDE -> spec.maxPerHost(1);
      case EXACT -> spec.share(SharedCap.perHost(1));
    };
  }
}
