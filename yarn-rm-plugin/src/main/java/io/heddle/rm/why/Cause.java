package io.heddle.rm.why;

import java.util.Locale;
import org.apache.hadoop.classification.InterfaceAudience;

/** Why an ask waits. Where several hold, it is given the one that must be lifted first. */
@InterfaceAudience.Private
public enum Cause {
  RECOVERY("Restart"),
  PARALLEL_APPS("Limit on running applications"),
  AM_LIMIT("AM limit"),
  PARTITION("Partition"),
  UNKNOWN_HOST("Unknown host"),
  TOO_LARGE("No node large enough"),
  BLACKLIST("Blacklist"),
  CONSTRAINT("Placement constraint"),
  RULE("Placement rule"),
  PLUGIN("Plugin"),
  NODES_DOWN("Nodes down"),
  GANG("Gang"),
  QUEUE_LIMIT("Queue limit"),
  USER_LIMIT("User limit"),
  RESERVATION("Reservation"),
  PREEMPTION("Preemption under way"),
  RAMP("Ramp"),
  LOCALITY_WAIT("Locality wait"),
  OTHERS_AHEAD("Others ahead"),
  HOSTS_FULL("Its hosts are full"),
  FRAGMENTATION("Fragmentation"),
  CLUSTER_FULL("Cluster full"),
  NEXT_PASS("About to be placed");

  private final String title;

  Cause(String title) {
    this.title = title;
  }

  /** The name in the API and in metrics. */
  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String title() {
    return title;
  }

  /**
   * Whether such an ask would take the next room that comes free, and so comes before later ones.
   */
  boolean competes() {
    return this == RESERVATION
        || this == OTHERS_AHEAD
        || this == FRAGMENTATION
        || this == CLUSTER_FULL;
  }
}
