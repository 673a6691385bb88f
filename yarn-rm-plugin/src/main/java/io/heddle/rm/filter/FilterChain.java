package io.heddle.rm.filter;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The one answer to whether a request may have a node: Hadoop's conditions, the placement rules of
 * its queue and its job, and the operator's plugins. Placement, reservations, preemption and the
 * activities API all ask it.
 */
@InterfaceAudience.Private
public final class FilterChain {
  private static final Rule[] BUILT_IN = {
    new Blacklist(), new Constraints(), new StrictLocality(), new KeptNode()
  };

  /** The demands, then what may avoid a node, and last the job's wish. */
  private final List<NodeFilter> filters;

  private final int demands;
  private final int beforeWish;
  private final Set<String> attributes = new HashSet<>();

  // About the latest verdict.
  private boolean coversCohort;
  private boolean onlyWished;

  private Refuser refuser = Refuser.FILTER;
  private @Nullable NodeFilter strictestFilter;

  private boolean anyRefusal;

  /** A chain of plugins alone, which must not throw. */
  public FilterChain(List<? extends NodeFilter> plugins) {
    this(Collections.emptyList(), plugins, null);
  }

  /**
   * Creates a chain.
   *
   * @param demands the rules that refuse nodes. Only these bind a container that grows or is
   *     promoted.
   * @param others the queue's preference and the plugins
   * @param wish the job's own preference, which is the first to give way
   */
  public FilterChain(
      List<NodeFilter> demands, List<? extends NodeFilter> others, @Nullable NodeFilter wish) {
    this.filters = new ArrayList<>(demands);
    this.demands = demands.size();
    filters.addAll(others);
    this.beforeWish = filters.size();
    if (wish != null) {
      filters.add(wish);
    }
    filters.forEach(filter -> attributes.addAll(filter.attributes()));
  }

  /** Whether a verdict lets the node be used or reserved, if only as a last resort. */
  public static boolean permits(Verdict verdict) {
    return verdict.kind().compareTo(Verdict.Kind.AVOID) <= 0;
  }

  /** The strictest verdict of all. */
  public Verdict filter(Request request, Node node) {
    return filter(request, node, false);
  }

  /**
   * Likewise, but a search that {@code takesNoAvoided} node needs no more than one reason, and the
   * preferences' are the cheapest.
   */
  public Verdict filter(Request request, Node node, boolean takesNoAvoided) {
    coversCohort = false;
    for (Rule rule : BUILT_IN) {
      Verdict verdict = rule.filter(request, node);
      if (verdict.kind() != Verdict.Kind.ALLOW) {
        refuser = rule.refuser();
        strictestFilter = null;
        return verdict;
      }
    }
    refuser = Refuser.FILTER;
    if (request.isUpdate()) {
      return strictest(request, node, 0, demands, Verdict.ALLOW);
    }
    Verdict others = strictest(request, node, demands, filters.size(), Verdict.ALLOW);
    return takesNoAvoided && others.kind() == Verdict.Kind.AVOID
        ? others
        : strictest(request, node, 0, demands, others);
  }

  /** The strictest verdict of rules and plugins, for a node that someone else has chosen. */
  public Verdict filterByPlugins(RequestView request, NodeView node) {
    return strictest(request, node, 0, filters.size(), Verdict.ALLOW);
  }

  private Verdict strictest(RequestView request, NodeView node, int from, int to, Verdict soFar) {
    Verdict strictest = soFar;
    for (int i = from; i < to && strictest.kind() != Verdict.Kind.NEVER; i++) {
      ObservedNode observed = new ObservedNode(node, attributes);
      Verdict verdict = filters.get(i).filter(request, observed);
      if (verdict.kind().compareTo(strictest.kind()) > 0) {
        strictest = verdict;
        coversCohort = !observed.lookedFurther();
        onlyWished = i >= beforeWish;
        strictestFilter = filters.get(i);
      }
    }
    anyRefusal |= !permits(strictest);
    return strictest;
  }

  /** Whether the latest refusal holds for every node with the same declared attributes. */
  public boolean coversCohort() {
    return coversCohort;
  }

  /** Whether the latest node is avoided only for the job's wish. */
  public boolean onlyWished() {
    return onlyWished;
  }

  /** Who made the latest refusal. */
  public Refuser refuser() {
    return refuser;
  }

  /** The placement rule or plugin that made it, if one did. */
  public @Nullable NodeFilter refusingFilter() {
    return strictestFilter;
  }

  /** Whether a rule or plugin has refused a node since the last call. */
  public boolean takeRefusal() {
    boolean any = anyRefusal;
    anyRefusal = false;
    return any;
  }

  /** Without rules and plugins, no verdict changes unannounced. */
  public boolean hasPlugins() {
    return !filters.isEmpty();
  }

  public boolean hasWish() {
    return beforeWish < filters.size();
  }

  /** Whether anything but the wish may answer {@code avoid}. */
  public boolean mayAvoid() {
    return demands < beforeWish;
  }
}
