package io.heddle.rm.filter;

import org.apache.hadoop.classification.InterfaceAudience;

/** The parts of a {@link FilterChain}, in the order in which a node must get past them. */
@InterfaceAudience.Private
public enum Refuser {
  BLACKLIST,
  CONSTRAINTS,
  STRICT_LOCALITY,
  /** A placement rule, or a plugin. */
  FILTER,
  KEPT_NODE
}
