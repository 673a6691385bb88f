package io.heddle.am.internal.plan;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/** The hosts that keep failing one group's containers, and until when each is left out. */
@InterfaceAudience.Private
public final class HostFailures {
  private final int limit;
  private final long period;
  private final Map<String, Deque<Long>> failures = new HashMap<>();
  private final Map<String, Long> excludedUntil = new HashMap<>();

  public HostFailures(int limit, long period) {
    this.limit = limit;
    this.period = period;
  }

  /** Returns whether an exit status says that the cluster or the framework ended the container. */
  public static boolean wasTakenAway(int exitStatus) {
    switch (exitStatus) {
      case ContainerExitStatus.ABORTED: // a lost node, expiry or a release
      case ContainerExitStatus.PREEMPTED:
      case ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER:
      case ContainerExitStatus.KILLED_BY_APPMASTER:
      case ContainerExitStatus.KILLED_BY_RESOURCEMANAGER:
      case ContainerExitStatus.KILLED_AFTER_APP_COMPLETION:
        return true;
      default:
        return false;
    }
  }

  /** Returns whether an exit status may be the host's fault. */
  public static boolean blamesHost(int exitStatus) {
    return !wasTakenAway(exitStatus)
        && exitStatus != ContainerExitStatus.SUCCESS
        && exitStatus != ContainerExitStatus.KILLED_EXCEEDED_PMEM
        && exitStatus != ContainerExitStatus.KILLED_EXCEEDED_VMEM
        && exitStatus != ContainerExitStatus.KILLED_FOR_EXCESS_LOGS;
  }

  /** Records a failure, and returns whether it excludes the host. */
  public boolean record(String host, long now) {
    failures.values().removeIf(past -> past.isEmpty() || now - past.getLast() >= period);
    Deque<Long> times = failures.computeIfAbsent(host, h -> new ArrayDeque<>());
    times.addLast(now);
    times.removeIf(time -> now - time >= period);
    if (times.size() < limit) {
      return false;
    }
    failures.remove(host);
    excludedUntil.put(host, now + period);
    return true;
  }

  public boolean excludes(String host, long time) {
    return excludedUntil.getOrDefault(host, Long.MIN_VALUE) > time;
  }

  public boolean excludesAny(long now) {
    excludedUntil.values().removeIf(until -> until <= now);
    return !excludedUntil.isEmpty();
  }

  /** Ends the exclusion of whichever of some hosts has been left out for longest. */
  public void pardonOneOf(List<String> hosts) {
    hosts.stream()
        .min(Comparator.comparing(host -> excludedUntil.getOrDefault(host, Long.MAX_VALUE)))
        .ifPresent(excludedUntil::remove);
  }
}
