package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;

/**
 * A node's load. Both halves judge a container with {@link #queueWith}: the interceptor on a
 * sample, the processor on the ResourceManager's own records.
 */
@InterfaceAudience.Private
public final class NodeLoad {
  /** What {@link #queueWith} returns for a container that the node must not get. */
  public static final int NO_ROOM = Integer.MAX_VALUE;

  public final Site site;

  /** The node's capacity less its guaranteed containers. */
  public final Size room;

  /** The longest queue at which neither the NodeManager nor the ResourceManager kills. */
  public final int queueLimit;

  /** The number of opportunistic containers, from their grant to their end. */
  public final int containers;

  public final Demand memory;
  public final Demand vcores;

  /** What the opportunistic containers want of further resource types. */
  public final Size others;

  /** A node with no opportunistic containers. */
  public NodeLoad(Site site, Size room, int queueLimit) {
    this(site, room, queueLimit, 0, Demand.NONE, Demand.NONE, Size.ZERO);
  }

  public NodeLoad(
      Site site,
      Size room,
      int queueLimit,
      int containers,
      Demand memory,
      Demand vcores,
      Size others) {
    this.site = site;
    this.room = room;
    this.queueLimit = queueLimit;
    this.containers = containers;
    this.memory = memory;
    this.vcores = vcores;
    this.others = others;
  }

  /** The same load under another queue limit. */
  public NodeLoad withQueueLimit(int limit) {
    return new NodeLoad(site, room, limit, containers, memory, vcores, others);
  }

  /** The load with one more opportunistic container. */
  public NodeLoad plus(Size size) {
    return new NodeLoad(
        site,
        room,
        queueLimit,
        containers + 1,
        memory.plus(size.memoryMb, containers == 0),
        vcores.plus(size.vcores, containers == 0),
        size.others.isEmpty() ? others : others.plus(new Size(0, 0, size.others)));
  }

  /**
   * How long the node's queue can get with one more container: 0 if it runs at once, {@link
   * #NO_ROOM} if it cannot safely queue.
   *
   * <p>A container never queues for room that guaranteed containers hold, which may never come
   * free, nor for a further resource type, which a NodeManager's queue does not wait for.
   */
  public int queueWith(Size size) {
    if (!size.fitsIn(room) || !size.othersFit(others, room)) {
      return NO_ROOM;
    }
    if (memory.total + size.memoryMb <= room.memoryMb
        && vcores.total + size.vcores <= room.vcores) {
      return 0;
    }
    NodeLoad after = plus(size);
    long queue =
        Math.max(
            after.memory.longestQueue(after.containers, room.memoryMb),
            after.vcores.longestQueue(after.containers, room.vcores));
    return queue > queueLimit ? NO_ROOM : (int) Math.max(1, queue);
  }

  /** How many containers of a size the idle memory and vcores hold; negative when some queue. */
  public double spare(Size size) {
    return Math.min(
        (room.memoryMb - memory.total) / (double) Math.max(1, size.memoryMb),
        (room.vcores - vcores.total) / (double) Math.max(1, size.vcores));
  }
}
