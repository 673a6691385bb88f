package io.heddle.rm.engine;

import io.heddle.rm.index.NarrowedOrder;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Request;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * An index has one order for all asks. Once a search has found a node, this looks for one that is
 * better for reasons of this ask alone. A substitute always suits the ask as well.
 */
final class Substitutes {
  /** Of an application's nodes, so many of the latest are compared. */
  private static final int NODES_REMEMBERED = 64;

  private final Features features;
  private final Map<FiCaSchedulerApp, Set<TrackedNode>> usedBy = new WeakHashMap<>();

  Substitutes(Features features) {
    this.features = features;
  }

  /** The look for one container's substitutes. {@code search} finds it free room in an order. */
  Look lookFor(
      Ask ask,
      NodeOrder<TrackedNode> order,
      Function<NodeOrder<TrackedNode>, @Nullable TrackedNode> search,
      long now) {
    return new Look(ask, order, search, now);
  }

  private static boolean isEmpty(TrackedNode node) {
    return node.node.getNumContainers() == 0;
  }

  /** Each step returns the node that it is given, or a better one. */
  final class Look {
    private final Ask ask;
    private final NodeOrder<TrackedNode> order;
    private final Function<NodeOrder<TrackedNode>, @Nullable TrackedNode> search;
    private final long now;

    private Look(
        Ask ask,
        NodeOrder<TrackedNode> order,
        Function<NodeOrder<TrackedNode>, @Nullable TrackedNode> search,
        long now) {
      this.ask = ask;
      this.order = order;
      this.search = search;
      this.now = now;
    }

    TrackedNode bestInPlaceOf(TrackedNode found, boolean packs) {
      TrackedNode node = found;
      if (ask.state().holds == 0 && !ask.isUpdate()) {
        node = notLast(packs ? inUse(node) : node);
        node = packs ? ofItsApplication(node) : node;
      }
      return !ask.namesPlaces() && features.spares(ask, node) ? notSpared(node) : node;
    }

    /** Locality is no reason to bring another host into use. */
    private TrackedNode inUse(TrackedNode node) {
      if (!isEmpty(node) || !ask.namesPlaces() || !ask.relaxesTo(Request.ANYWHERE)) {
        return node;
      }
      TrackedNode other = search.apply(new NarrowedOrder<>(order, Substitutes::isEmpty, false));
      return other != null && order.ranksWith(other, node, ask.size()) && suitsAsWell(other, node)
          ? other
          : node;
    }

    /** A node that comes last still gets what names it, and what would else take up devices. */
    private TrackedNode notLast(TrackedNode node) {
      if (!features.comesLast(ask, node) || ask.wantsHost(node)) {
        return node;
      }
      TrackedNode other =
          search.apply(new NarrowedOrder<>(order, one -> features.comesLast(ask, one), true));
      return other != null
              && suitsAsWell(other, node)
              && (Amounts.hasDevices(node.ownSize()) || !Amounts.hasDevices(other.ownSize()))
          ? other
          : node;
    }

    /** A host must stay for as long as any application that has left data on it. */
    private TrackedNode ofItsApplication(TrackedNode node) {
      Set<TrackedNode> used = usedBy.computeIfAbsent(ask.app, none -> new LinkedHashSet<>());
      TrackedNode best = node;
      if (!used.contains(node) && !ask.wantsHost(node)) {
        Iterator<TrackedNode> own = order.fittingAmong(used, ask.size());
        while (best.equals(node) && own.hasNext()) {
          TrackedNode other = own.next();
          best = packsAsWell(other, node) ? other : node;
        }
      }
      used.remove(best);
      used.add(best);
      if (used.size() > NODES_REMEMBERED) {
        used.remove(used.iterator().next());
      }
      return best;
    }

    private boolean packsAsWell(TrackedNode other, TrackedNode node) {
      return (isEmpty(node) || !isEmpty(other))
          && (ask.wants(other.rack()) || !ask.wants(node.rack()))
          && order.ranksWith(other, node, ask.size())
          && order.harm(other, ask.size()) <= order.harm(node, ask.size())
          && (features.comesLast(ask, node) || !features.comesLast(ask, other))
          && suitsAsWell(other, node);
    }

    /** The next node that brings no further host into use. */
    private TrackedNode notSpared(TrackedNode spared) {
      Iterator<TrackedNode> others =
          order.fitting(
              ask.size(),
              node ->
                  (isEmpty(spared) || !isEmpty(node))
                      && suitsAsWell(node, spared)
                      && !features.spares(ask, node));
      return others.hasNext() ? others.next() : spared;
    }

    private boolean suitsAsWell(TrackedNode other, TrackedNode node) {
      Fit own = ask.fit(other, now);
      if (own.kind != Fit.Kind.AVOID) {
        return own.kind == Fit.Kind.FITS && other.hasFree(ask.size());
      }
      Fit theirs = ask.fit(node, now);
      return theirs.kind == own.kind && theirs.filter == own.filter && other.hasFree(ask.size());
    }
  }
}
