package io.heddle.opportunistic.placement;

/**
 * How well a node suits one request, best first: room to run at once, else the shortest queue; then
 * locality, the request's own partition, a recent report and the most idle room.
 */
final class NodeRank implements Comparable<NodeRank> {
  /** Reports whose ages differ by less than about an AM's heartbeat count as equally recent. */
  private static final long AGE_STEP_MILLIS = 1500;

  final Candidate node;
  final int queue;
  final Locality locality;
  private final boolean borrowed;
  private final long age;
  private final double room;

  /** Breaks ties by chance, so that NodeManagers with the same sample choose differently. */
  private final double lot;

  NodeRank(
      Candidate node, int queue, Locality locality, boolean borrowed, double room, double lot) {
    this.node = node;
    this.queue = queue;
    this.locality = locality;
    this.borrowed = borrowed;
    this.age = node.ageMillis / AGE_STEP_MILLIS;
    this.room = room;
    this.lot = lot;
  }

  @Override
  public int compareTo(NodeRank other) {
    if (queue != other.queue) {
      return Integer.compare(queue, other.queue);
    }
    if (locality != other.locality) {
      return locality.compareTo(other.locality);
    }
    if (borrowed != other.borrowed) {
      return Boolean.compare(borrowed, other.borrowed);
    }
    if (age != other.age) {
      return Long.compare(age, other.age);
    }
    int byRoom = Double.compare(other.room, room);
    return byRoom != 0 ? byRoom : Double.compare(lot, other.lot);
  }
}
