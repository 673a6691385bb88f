package io.heddle.am.internal.model;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/** Each host's rack. A host keeps it while the ResourceManager does not list the host. */
@InterfaceAudience.Private
public final class Racks {
  /** An autoscaled cluster goes through names without end. */
  private static final int MOST_UNLISTED = 100_000;

  private final Map<String, String> byHost = new HashMap<>();
  private int changes;

  /** Returns a host's rack, or "" if it was never reported. */
  public String of(String hostKey) {
    return byHost.getOrDefault(hostKey, "");
  }

  /** Returns a number that grows whenever a host's rack is learnt or changes. */
  public int changes() {
    return changes;
  }

  public void learn(Cluster cluster) {
    if (byHost.size() > cluster.hosts.size() + MOST_UNLISTED) {
      byHost.keySet().retainAll(cluster.hosts.keySet());
      changes++;
    }
    for (Host host : cluster.hosts.values()) {
      if (!host.rack.equals(byHost.put(host.key, host.rack))) {
        changes++;
      }
    }
  }
}
