package io.heddle.rm.feature.lending;

import io.heddle.rm.nodes.TrackedNode;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * One node's lent room. The scheduler's total for the node is its true size plus exactly what is
 * borrowed, so the room that Hadoop sees as free is the node's own, as if nothing were lent.
 */
final class Loan {
  final TrackedNode owner;
  private final Loans all;
  private final Map<RMContainer, Loans.Charge> containers = new LinkedHashMap<>(0);

  private volatile Resource borrowed = Resources.none();
  private volatile Resource offer = Resources.none();

  private @Nullable RMContainer setAside;
  private long settledAtMb;

  Loan(TrackedNode owner, Loans all) {
    this.owner = owner;
    this.all = all;
  }

  Resource borrowed() {
    return borrowed;
  }

  /** The lent room that is free. */
  Resource offer() {
    return offer;
  }

  /** All that the node lends now, borrowed or still free. */
  Resource lent() {
    return Resources.add(borrowed, offer);
  }

  void setOffer(Resource room) {
    offer = room;
  }

  /** The containers in lent room, until the node has reported their exit. */
  Set<RMContainer> containers() {
    return containers.keySet();
  }

  /**
   * Gives Hadoop room for one more container, until {@link #close}. It would place none beside a
   * reservation, but that saves up only the node's own room.
   */
  void open(Resource size) {
    setAside = owner.node.getReservedContainer();
    owner.node.setReservedContainer(null);
    setBorrowed(Resources.add(borrowed, size));
  }

  /** Books a container, if any, as borrowed, and takes away whatever room it did not use. */
  void close(@Nullable RMContainer container) {
    if (setAside != null && setAside.getState() == RMContainerState.RESERVED) {
      owner.node.setReservedContainer(setAside);
    }
    setAside = null;
    if (container != null) {
      containers.put(container, all.charge(container, container.getAllocatedResource(), owner));
    }
    sum();
  }

  /**
   * Takes out what has left the node or shrunk, and says whether anything has. Room that a
   * container grows by is never lent.
   *
   * @param announced whether a change was announced; a reported exit is not
   */
  boolean settle(boolean announced) {
    long allocatedMb = owner.node.getAllocatedResource().getMemorySize();
    if (!announced && allocatedMb == settledAtMb) {
      return false;
    }
    settledAtMb = allocatedMb;
    boolean changed = false;
    for (Iterator<Map.Entry<RMContainer, Loans.Charge>> each = containers.entrySet().iterator();
        each.hasNext(); ) {
      Map.Entry<RMContainer, Loans.Charge> entry = each.next();
      RMContainer container = entry.getKey();
      Resource size = entry.getValue().size;
      if (!owner.node.isValidContainer(container.getContainerId())
          || container.getExecutionType() != ExecutionType.GUARANTEED) {
        all.discharge(entry.getValue());
        each.remove();
        changed = true;
      } else if (!Resources.fitsIn(size, container.getAllocatedResource())) {
        recharge(entry, Resources.componentwiseMin(size, container.getAllocatedResource()));
        changed = true;
      }
    }
    if (changed) {
      sum();
    }
    return changed;
  }

  /** Follows its containers to another queue or partition. */
  void recount() {
    containers.entrySet().forEach(entry -> recharge(entry, entry.getValue().size));
  }

  /** The node has left the cluster. */
  void cancel() {
    containers.values().forEach(all::discharge);
    containers.clear();
    sum();
  }

  /** Shows Hadoop the true size, which it may change, until {@link #show}. */
  void hide() {
    owner.raiseTotalBy(Resources.none());
  }

  void show() {
    owner.raiseTotalBy(borrowed);
  }

  private void recharge(Map.Entry<RMContainer, Loans.Charge> entry, Resource size) {
    all.discharge(entry.getValue());
    entry.setValue(all.charge(entry.getKey(), size, owner));
  }

  private void sum() {
    Resource sum = Resources.createResource(0, 0);
    containers.values().forEach(charge -> Resources.addTo(sum, charge.size));
    setBorrowed(sum);
    all.track(this, !containers.isEmpty());
  }

  private void setBorrowed(Resource amount) {
    borrowed = amount;
    show();
  }
}
