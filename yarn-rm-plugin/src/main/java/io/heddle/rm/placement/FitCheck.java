package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.placement.Fit.Hurdle;
import io.heddle.rm.placement.Fit.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The one answer to whether an ask may use a node. It combines the node's partition and size,
 * Hadoop's conditions, the rules of the ask's queue and job, the operator's plugins, holds, the
 * node's health and its liveness. There is one to an application, and it is immutable.
 */
@InterfaceAudience.Private
public final class FitCheck {
  private static final Fit OTHER_PARTITION =
      never(Hurdle.PARTITION, "Node is in another partition");
  private static final Fit TOO_SMALL =
      never(Hurdle.SIZE, "Node's total resource is insufficient for request");
  private static final Fit BLACKLISTED = never(Hurdle.BLACKLIST, "Node is blacklisted");
  private static final Fit UNMET =
      never(Hurdle.CONSTRAINTS, "Node does not match partition or placement constraints");
  private static final Fit ELSEWHERE =
      never(Hurdle.LOCALITY, "Node skipped because relax locality is not allowed");
  private static final Fit GONE =
      never(Hurdle.LIVENESS, "Node is draining, not running, or has stopped reporting");
  private static final Fit SILENT =
      new Fit(Kind.SILENT, Hurdle.LIVENESS, "Node has not reported lately");

  /** In the order of their roles, so the demands come last. */
  private final List<Filter> filters;

  private final Set<Filter.Role> roles = EnumSet.noneOf(Filter.Role.class);
  private final Set<String> attributes = new HashSet<>();

  private final Runnable counter;

  /** The {@code counter} is run for each node that is judged. */
  public FitCheck(List<Filter> filters, Runnable counter) {
    this.counter = counter;
    this.filters = new ArrayList<>(filters);
    this.filters.sort(Comparator.comparing(filter -> filter.role));
    for (Filter filter : filters) {
      roles.add(filter.role);
      attributes.addAll(filter.test.attributes());
    }
  }

  /**
   * Judges one node. Hadoop's conditions apply only to a {@link Request}: any other container comes
   * from Hadoop's constraint processor, which has checked them itself.
   */
  public Fit fit(RequestView container, Candidate node, long now) {
    return fit(container, node, now, false);
  }

  /** Likewise, as if the node were live, not marked, and held for no one. */
  public Fit fitInService(RequestView container, Candidate node) {
    return fitInService(container, node, false);
  }

  private Fit fitInService(RequestView container, Candidate node, boolean stopsAtAvoid) {
    counter.run();
    Request request = container instanceof Request ? (Request) container : null;
    Fit fit = request == null ? Fit.FITS : byHadoop(request, node);
    boolean update = request != null && request.isUpdate();
    if (fit.kind == Kind.FITS) {
      fit = byFilters(container, node, update, stopsAtAvoid);
    }
    Filter own = node.filter();
    if (own != null && !update) {
      Verdict verdict = own.test.filter(container, node);
      Kind kind = kindOf(verdict);
      // Where a rule avoids the node too, this counts, since a job's wish would give way sooner.
      if (kind.compareTo(fit.kind) > 0 || (kind == Kind.AVOID && fit.kind == kind)) {
        fit = new Fit(kind, Hurdle.HEALTH, verdict.reason(), own, false);
      }
    }
    return fit;
  }

  /** With {@code stopsAtAvoid}, an answer of {@code AVOID} may hide a stricter one. */
  Fit fit(RequestView container, Candidate node, long now, boolean stopsAtAvoid) {
    Fit fit = fitInService(container, node, stopsAtAvoid);
    Request request = container instanceof Request ? (Request) container : null;
    if (fit.kind == Kind.NEVER || (stopsAtAvoid && fit.kind == Kind.AVOID)) {
      return fit;
    }
    NodeHold hold = node.hold();
    if (fit.isUsable() && hold != null && (request == null || !hold.ask.equals(request.state()))) {
      fit = hold.refusal;
    }
    if (node.isLive(now)) {
      return fit;
    } else if (!node.isGone(now)) {
      return fit.isUsable() ? SILENT : fit;
    }
    return fit.isUsable() ? GONE : new Fit(Kind.NEVER, fit.hurdle, fit.reason, fit.filter, false);
  }

  private static Fit byHadoop(Request request, Candidate node) {
    if (!request.partition().equals(node.partition())
        && !(request.mayShare() && node.isNonExclusive())) {
      return OTHER_PARTITION;
    } else if (!node.isLargeEnough(request.size())) {
      return TOO_SMALL;
    } else if (request.hasBlacklisted(node.name(), node.rack())) {
      return BLACKLISTED;
    } else if (!request.meetsConstraints(node)) {
      return UNMET;
    } else if (request.isUpdate() && request.runsElsewhere(node)) {
      // An update names its container's host, where other NodeManagers may run too.
      return ELSEWHERE;
    }
    boolean inWantedRack = request.namesPlaces() && request.wants(node.rack());
    boolean allowed =
        inWantedRack
            ? request.wants(node.name()) || request.relaxesTo(node.rack())
            : request.relaxesTo(Request.ANYWHERE);
    return allowed ? Fit.FITS : ELSEWHERE;
  }

  /** The first of the strictest verdicts. */
  private Fit byFilters(
      RequestView container, NodeView node, boolean update, boolean stopsAtAvoid) {
    Fit strictest = Fit.FITS;
    for (int i = 0; i < filters.size() && strictest.kind != Kind.NEVER; i++) {
      Filter filter = filters.get(i);
      boolean demand = filter.role == Filter.Role.DEMAND;
      if (demand && stopsAtAvoid && strictest.kind == Kind.AVOID) {
        // Caps count containers, which is the dearest thing here.
        break;
      } else if (demand || !update) {
        ObservedNode observed = new ObservedNode(node, attributes);
        Verdict verdict = filter.test.filter(container, observed);
        Kind kind = kindOf(verdict);
        if (kind.compareTo(strictest.kind) > 0) {
          Hurdle hurdle = filter.role == Filter.Role.PLUGIN ? Hurdle.PLUGIN : Hurdle.RULE;
          strictest = new Fit(kind, hurdle, verdict.reason(), filter, !observed.lookedFurther());
        }
      }
    }
    return strictest;
  }

  private static Kind kindOf(Verdict verdict) {
    switch (verdict.kind()) {
      case ALLOW:
        return Kind.FITS;
      case AVOID:
        return Kind.AVOID;
      case NOT_NOW:
        return Kind.NOT_NOW;
      default:
        return Kind.NEVER;
    }
  }

  private static Fit never(Hurdle hurdle, String reason) {
    return new Fit(Kind.NEVER, hurdle, reason);
  }

  /** Without rules and plugins, no answer changes unannounced. */
  public boolean hasFilters() {
    return !filters.isEmpty();
  }

  /** Whether a rule refuses the container every new node that has no attribute yet. */
  boolean requiresAttributes(RequestView container) {
    for (Filter filter : filters) {
      if (filter.role == Filter.Role.DEMAND
          && filter.test instanceof AttributeFilter
          && ((AttributeFilter) filter.test).binds(container)) {
        return true;
      }
    }
    return false;
  }

  public boolean has(Filter.Role role) {
    return roles.contains(role);
  }
}
