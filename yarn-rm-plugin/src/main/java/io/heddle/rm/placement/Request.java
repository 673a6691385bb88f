package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import java.util.Collection;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * One ask (an application's priority and allocation request id) as placement sees it. A place is a
 * node's name, a rack or {@link #ANYWHERE}.
 */
@InterfaceAudience.Private
public interface Request extends RequestView {
  String ANYWHERE = "*";

  /** A container's amount of each resource type that the scheduler counts. Not to be changed. */
  long[] size();

  /** How many containers are still wanted. */
  int wanted();

  String partition();

  /** The places that the ask names, {@link #ANYWHERE} included. A few may not be wanted. */
  Collection<String> places();

  boolean wants(String place);

  /** Whether the ask may take any node of this place. */
  boolean relaxesTo(String place);

  boolean hasBlacklisted(String place);

  /** Whether the ask has placement constraints, which only tags and attributes can change. */
  boolean isConstrained();

  boolean meetsConstraints(Candidate node);

  /** Whether the ask is to grow or promote a container that is running. */
  boolean isUpdate();

  AskState state();

  /** For an update: whether its container runs on some other node than this, or on none. */
  boolean runsElsewhere(Candidate node);

  /** How many nodes this ask has reserved. */
  int reservations();

  /** How many nodes the application has reserved, for all its asks. */
  int applicationReservations();

  /** No less than {@link #containersInRack}, and cheaper to tell. */
  default int mostInRack(NodeView node) {
    return containersInRack(node);
  }

  default boolean hasBlacklisted(String node, String rack) {
    return hasBlacklisted(node) || hasBlacklisted(rack);
  }

  default boolean namesPlaces() {
    return places().size() > 1;
  }

  /** Hadoop counts a host only together with its rack. */
  default boolean wantsHost(Candidate node) {
    return wants(node.name()) && wants(node.rack());
  }

  /** Whether one more reservation would leave the ask and its application within their limits. */
  default boolean mayReserve(int applicationLimit) {
    return reservations() < wanted() && applicationReservations() < applicationLimit;
  }

  /** Whether it may run in a non-exclusive partition. Hadoop starts no ApplicationMaster there. */
  default boolean mayShare() {
    return partition().isEmpty() && (isUpdate() || !isMaster());
  }
}
