package io.heddle.rm.placement;

import io.heddle.rm.api.NodeFilter;
import org.apache.hadoop.classification.InterfaceAudience;

/** A placement rule or a plugin in force, and where it was set. */
@InterfaceAudience.Private
public final class Filter {
  /** What a filter stands for. */
  public enum Role {
    /** An operator's plugin. It must not throw. */
    PLUGIN,

    /** A feature's verdicts on one node. The feature must announce any that gets milder. */
    NODE,

    /** A queue's rule that avoids nodes. */
    PREFERENCE,

    /** A job's rule that avoids nodes. It is the first to give way. */
    WISH,

    /** A rule that refuses nodes. Only these bind a container that grows or is promoted. */
    DEMAND
  }

  final NodeFilter test;
  final Role role;

  /** A plugin's or a feature's name; for a rule, the key or the tag that sets it. */
  public final String source;

  public Filter(NodeFilter test, Role role, String source) {
    this.test = test;
    this.role = role;
    this.source = source;
  }
}
