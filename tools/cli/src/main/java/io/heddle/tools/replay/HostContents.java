package io.heddle.tools.replay;

import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * What each host of a replay holds: containers, and the shuffle data of running applications. The
 * latter is kept in the ResourceManager's own list, which real nodes fill by their heartbeats.
 */
final class HostContents {
  private final Fleet fleet;
  private final int[] containers;
  private final long[] idleSince;
  private final Map<ApplicationId, BitSet> ranOn = new HashMap<>();

  HostContents(Fleet fleet) {
    this.fleet = fleet;
    containers = new int[fleet.size()];
    idleSince = new long[fleet.size()];
  }

  void booted(int host, long now) {
    idleSince[host] = now;
  }

  void started(int host, ApplicationId application) {
    containers[host]++;
    BitSet hosts = ranOn.computeIfAbsent(application, none -> new BitSet());
    if (!hosts.get(host)) {
      hosts.set(host);
      fleet.applicationsOn(host).add(application);
    }
  }

  void ended(int host, long now) {
    containers[host]--;
    idleSince[host] = now;
  }

  void finished(ApplicationId application) {
    Objects.requireNonNull(ranOn.remove(application)).stream()
        .forEach(host -> fleet.applicationsOn(host).remove(application));
  }

  boolean hasContainers(int host) {
    return containers[host] > 0;
  }

  /** Says whether no application that has run on a host is still running. */
  boolean isEmpty(int host) {
    return fleet.applicationsOn(host).isEmpty();
  }

  Duration idleTime(int host, long now) {
    return Duration.ofMillis(now - idleSince[host]);
  }
}
