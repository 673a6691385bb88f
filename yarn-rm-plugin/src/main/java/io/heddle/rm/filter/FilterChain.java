package io.heddle.rm.filter;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The one answer to whether a request may have a node: the built-in rules, and then the operator's
 * filters. Placement, reservations, their moves and the activities API all ask it.
 */
@InterfaceAudience.Private
public final class FilterChain {
  private static final Rule[] BUILT_IN = {new Blacklist(), new Constraints(), new StrictLocality()};

  private final List<NodeFilter> plugins;
  private final Set<String> attributes = new HashSet<>();
  private boolean coversCohort;

  /** Takes filters that do not throw. */
  public FilterChain(List<? extends NodeFilter> plugins) {
    this.plugins = new ArrayList<>(plugins);
    plugins.forEach(plugin -> attributes.addAll(plugin.attributes()));
  }

  /** Whether a verdict lets the node be used or reserved, if only as a last resort. */
  public static boolean permits(Verdict verdict) {
    return verdict.kind().compareTo(Verdict.Kind.AVOID) <= 0;
  }

  /** The strictest verdict of all rules. */
  public Verdict filter(Request request, Node node) {
    coversCohort = false;
    for (Rule rule : BUILT_IN) {
      Verdict verdict = rule.filter(request, node);
      if (verdict.kind() != Verdict.Kind.ALLOW) {
        return verdict;
      }
    }
    // An update has no choice of node.
    return plugins.isEmpty() || request.isUpdate() ? Verdict.ALLOW : filterByPlugins(request, node);
  }

  /** The strictest verdict of the operator's filters, for a node that someone else has chosen. */
  public Verdict filterByPlugins(RequestView request, NodeView node) {
    Verdict strictest = Verdict.ALLOW;
    for (int i = 0; i < plugins.size() && strictest.kind() != Verdict.Kind.NEVER; i++) {
      ObservedNode observed = new ObservedNode(node, attributes);
      Verdict verdict = plugins.get(i).filter(request, observed);
      if (verdict.kind().compareTo(strictest.kind()) > 0) {
        strictest = verdict;
        coversCohort = !observed.lookedFurther();
      }
    }
    return strictest;
  }

  /** Whether the latest refusal holds for every node with the same declared attributes. */
  public boolean coversCohort() {
    return coversCohort;
  }

  /** Without plugins, no verdict is {@code avoid} or {@code notNow}. */
  public boolean hasPlugins() {
    return !plugins.isEmpty();
  }
}
