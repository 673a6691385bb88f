package io.heddle.rm.nodes;

import io.heddle.rm.index.NodeState;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The nodes that have one label, or none, with their own room. */
@InterfaceAudience.Private
public final class Partition extends Pool {
  private final long[] room;
  private final long[] freeRoom;
  private int nodesWithKillable;
  private int containers;

  Partition(String name, NodeTable table) {
    super(name, table);
    this.room = new long[table.types()];
    this.freeRoom = new long[table.types()];
  }

  /** Whether some open node has room for the minimum allocation. */
  public boolean hasRoom() {
    return freedNodes().listsAnyNode();
  }

  /** How many guaranteed containers its nodes had when each was last read. */
  public int containers() {
    return containers;
  }

  /** Whether asks for no label may use the partition's idle nodes. */
  public boolean isNonExclusive() {
    return table.isNonExclusive(name());
  }

  @Override
  public boolean hasKillable() {
    return nodesWithKillable > 0;
  }

  @Override
  protected NodeState read(TrackedNode node, RankedNodes<TrackedNode> ranking) {
    return ranking.read(node.node, Resources.none(), node.extra());
  }

  @Override
  protected boolean isOpen(TrackedNode node) {
    return node.isOpen();
  }

  @Override
  protected void remove(TrackedNode node) {
    count(node, false, 0, 0);
    super.remove(node);
  }

  @Override
  protected boolean update(TrackedNode node) {
    boolean changed = super.update(node);
    long killable = node.node.getTotalKillableResources().getMemorySize();
    if (killable < node.countedKillable) {
      // A job's own marks keep it from the others on that node.
      freedNodes().remove(node.freed);
    }
    node.freed.awaitsAttributes = node.isNew && node.attributes().isEmpty();
    node.freed.held = node.hold() != null;
    count(
        node,
        node.isOpen() && node.hasRoom(table.minimumAllocation),
        killable,
        node.node.getNumContainers());
    return changed;
  }

  private void count(TrackedNode node, boolean roomy, long killable, int running) {
    containers += running - node.countedContainers;
    node.countedContainers = running;
    nodesWithKillable += Boolean.compare(killable > 0, node.countedKillable > 0);
    node.countedKillable = killable;
    if (roomy) {
      Resource free = node.node.getUnallocatedResource();
      Resource victims = node.node.getTotalKillableResources();
      for (int type = 0; type < room.length; type++) {
        freeRoom[type] = Amounts.of(free, type);
        room[type] = freeRoom[type] + Amounts.of(victims, type);
      }
      freedNodes().update(node.freed, room, freeRoom);
    } else {
      freedNodes().remove(node.freed);
    }
  }
}
