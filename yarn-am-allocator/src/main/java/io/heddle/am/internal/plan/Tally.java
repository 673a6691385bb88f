package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Racks;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/** Counts by host and rack. A host's rack may be learnt after its containers were counted. */
@InterfaceAudience.Private
public final class Tally {
  private final Racks racks;
  private final Map<String, Integer> byHost = new HashMap<>();
  private final Map<String, Integer> byRack = new HashMap<>();
  private int rackChangesSeen;

  public Tally(Racks racks) {
    this.racks = racks;
  }

  public void add(String host, int containers) {
    followRacks();
    add(byHost, host, containers);
    add(byRack, racks.of(host), containers);
  }

  private static void add(Map<String, Integer> counts, String key, int containers) {
    counts.merge(key, containers, Integer::sum);
    counts.remove(key, 0);
  }

  public Set<String> hosts() {
    return Collections.unmodifiableSet(byHost.keySet());
  }

  int onHost(String host) {
    return byHost.getOrDefault(host, 0);
  }

  int inRack(String rack) {
    followRacks();
    return byRack.getOrDefault(rack, 0);
  }

  private void followRacks() {
    if (rackChangesSeen != racks.changes()) {
      rackChangesSeen = racks.changes();
      byRack.clear();
      byHost.forEach((host, containers) -> add(byRack, racks.of(host), containers));
    }
  }
}
