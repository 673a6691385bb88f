package io.heddle.rm.api;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** A NodeManager as it is now. Heddle may add methods, so only tests should implement this. */
@InterfaceAudience.Public
public interface NodeView {
  /** The host's name, without a port. */
  String host();

  String rack();

  /** The node's label; empty in the default partition. */
  String partition();

  /**
   * An attribute's value, or null if the node lacks it. A new node's attributes arrive a moment
   * after it does.
   *
   * @param name with its prefix, such as {@code rm.yarn.io/lifecycle}. In lower case it matches any
   *     case, and without a prefix the central attribute or else the distributed one.
   */
  @Nullable String attribute(String name);

  /** Whether the node joined so lately that an attribute which it lacks may be on its way. */
  boolean isNew();

  /**
   * The node's size, or 0 for a type that the cluster does not have.
   *
   * @param type such as {@code memory-mb}, {@code vcores} or {@code yarn.io/gpu}
   */
  long total(String type);

  /** The part of {@link #total} that no guaranteed container holds. Never negative. */
  long free(String type);
}
