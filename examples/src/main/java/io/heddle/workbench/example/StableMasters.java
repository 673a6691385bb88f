package io.heddle.workbench.example;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeScorer;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** A scheduler plugin: ApplicationMasters stay off spot nodes, and workers fill those first. */
public final class StableMasters implements NodeFilter, NodeScorer {
  private static final Verdict MAY_VANISH = Verdict.never("Node is not marked on-demand");

  private final String attribute;

  public StableMasters(Map<String, String> settings) {
    attribute = settings.getOrDefault("attribute", "rm.yarn.io/lifecycle");
  }

  @Override
  public Set<String> attributes() {
    return Collections.singleton(attribute);
  }

  @Override
  public Verdict filter(RequestView request, NodeView node) {
    return request.isMaster() && !isOnDemand(node) ? MAY_VANISH : Verdict.ALLOW;
  }

  @Override
  public double score(NodeView node) {
    return isOnDemand(node) ? 1 : 0;
  }

  /** The mark is required, since a new node has no attributes for a moment. */
  private boolean isOnDemand(NodeView node) {
    return "on-demand".equals(node.attribute(attribute));
  }
}
