package io.heddle.rm.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The kind of thing that an ask waits for. Causes are ordered: where several hold, an operator must
 * lift the earliest first. A feature adds its own with {@link #after}.
 */
@InterfaceAudience.Private
public final class Cause {
  public static final Comparator<Cause> ORDER =
      Comparator.<Cause>comparingDouble(cause -> cause.rank).thenComparing(cause -> cause.key);

  private static final List<Cause> CORE = new ArrayList<>();

  public static final Cause RECOVERY = core("recovery", "Restart");
  public static final Cause PARALLEL_APPS = core("parallel-apps", "Limit on running applications");
  public static final Cause AM_LIMIT = core("am-limit", "AM limit");
  public static final Cause OFF = core("off", "Heddle is switched off");
  public static final Cause PARTITION = core("partition", "Partition");
  public static final Cause UNKNOWN_HOST = core("unknown-host", "Unknown host");
  public static final Cause TOO_LARGE = core("too-large", "No node large enough");
  public static final Cause BLACKLIST = core("blacklist", "Blacklist");
  public static final Cause CONSTRAINT = core("constraint", "Placement constraint");
  public static final Cause RULE = core("rule", "Placement rule");
  public static final Cause PLUGIN = core("plugin", "Plugin");
  public static final Cause NODES_DOWN = core("nodes-down", "Nodes down");
  public static final Cause QUEUE_LIMIT = core("queue-limit", "Queue limit");
  public static final Cause USER_LIMIT = core("user-limit", "User limit");
  public static final Cause RESERVATION = core("reservation", "Reservation");
  public static final Cause LOCALITY_WAIT = core("locality-wait", "Locality wait");
  public static final Cause OTHERS_AHEAD = core("others-ahead", "Others ahead");
  public static final Cause HOSTS_FULL = core("hosts-full", "Its hosts are full");
  public static final Cause FRAGMENTATION = core("fragmentation", "Fragmentation");
  public static final Cause CLUSTER_FULL = core("cluster-full", "Cluster full");
  public static final Cause OPPORTUNISTIC = core("opportunistic", "Opportunistic");
  public static final Cause PROCESSOR = core("constraint-processor", "Constraint processor");
  public static final Cause NEXT_PASS = core("next-pass", "About to be placed");

  /** The name in the API and in metrics. */
  public final String key;

  public final String title;
  private final double rank;

  private Cause(String key, String title, double rank) {
    this.key = key;
    this.title = title;
    this.rank = rank;
  }

  private static Cause core(String key, String title) {
    Cause cause = new Cause(key, title, CORE.size());
    CORE.add(cause);
    return cause;
  }

  /** Those that exist without any feature. */
  public static List<Cause> ofCore() {
    return Collections.unmodifiableList(CORE);
  }

  /** A feature's cause, which comes between one of the core's and the next. */
  public static Cause after(Cause previous, String key, String title) {
    return new Cause(key, title, previous.rank + 0.5);
  }

  public boolean comesBefore(Cause other) {
    return rank < other.rank;
  }

  @Override
  public String toString() {
    return key;
  }
}
