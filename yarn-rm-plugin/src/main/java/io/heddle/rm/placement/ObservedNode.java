package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows a plugin a node, and notes whether it looks at more than the declared attributes. */
final class ObservedNode implements NodeView {
  private final NodeView node;
  private final Set<String> declared;
  private boolean lookedFurther;

  ObservedNode(NodeView node, Set<String> declared) {
    this.node = node;
    this.declared = declared;
  }

  boolean lookedFurther() {
    return lookedFurther;
  }

  private NodeView further() {
    lookedFurther = true;
    return node;
  }

  @Override
  public @Nullable String attribute(String name) {
    return (declared.contains(name) ? node : further()).attribute(name);
  }

  /** New nodes are kept apart wherever attributes are declared. */
  @Override
  public boolean isNew() {
    return (declared.isEmpty() ? further() : node).isNew();
  }

  @Override
  public String host() {
    return further().host();
  }

  @Override
  public String rack() {
    return further().rack();
  }

  /** All nodes of an index are in one partition. */
  @Override
  public String partition() {
    return node.partition();
  }

  @Override
  public long total(String type) {
    return further().total(type);
  }

  @Override
  public long free(String type) {
    return further().free(type);
  }
}
