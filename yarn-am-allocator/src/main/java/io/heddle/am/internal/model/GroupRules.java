package io.heddle.am.internal.model;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A group's options, with their defaults. Only a GroupSpec's builder sets them; each spec gets a
 * copy of its own, which never changes.
 */
@InterfaceAudience.Private
public final class GroupRules implements Cloneable {
  public static final int MAX_COUNT = 100_000;

  public final String name;
  public final int count;
  public final Resource resource;
  public int priority = 1;
  public @Nullable String label;
  public ExecutionType executionType = ExecutionType.GUARANTEED;
  public int maxPerHost = CapLimit.NONE;
  public int maxPerRack = CapLimit.NONE;
  public Set<CapLimit> sharedCaps = new LinkedHashSet<>();
  public Places required = Places.NONE;
  public Places preferred = Places.NONE;
  public Places excluded = Places.NONE;
  public long preferenceMillis = Duration.ofSeconds(15).toMillis();
  public long deadlineMillis = Duration.ofMinutes(10).toMillis();
  public long graceMillis = Duration.ofSeconds(10).toMillis();
  public long reserveAfterMillis = Duration.ofMinutes(1).toMillis();
  public boolean reserveAfterIsSet;
  public int maxRounds = 20;
  public boolean allOrNothing;
  public boolean replaceLost = true;
  public boolean keepTrying;
  public boolean onEveryHost;
  public boolean adoptAll;
  public boolean ranked;
  public boolean preferPreviousHost;
  public boolean restartOnSuccess;
  public boolean restartTogether;
  public int maxRestarts = Integer.MAX_VALUE;

  /** The most containers of an elastic group; 0 for any other. */
  public int growTo;

  public long firstRestartMillis = Duration.ofSeconds(1).toMillis();
  public long longestRestartMillis = Duration.ofMinutes(1).toMillis();
  public int hostFailureLimit = 3;
  public long exclusionMillis = Duration.ofMinutes(10).toMillis();

  public GroupRules(String name, int count, Resource resource) {
    this.name = name;
    this.count = count;
    this.resource = resource;
  }

  public GroupRules copy() {
    try {
      GroupRules copy = (GroupRules) clone();
      copy.sharedCaps = new LinkedHashSet<>(sharedCaps);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  public boolean allows(String host, String rack) {
    return (required.isEmpty() || required.covers(host, rack)) && !excluded.covers(host, rack);
  }

  public boolean sharesACapWith(GroupRules other) {
    return !Collections.disjoint(sharedCaps, other.sharedCaps);
  }

  public boolean isElastic() {
    return growTo > 0;
  }

  public boolean isOpportunistic() {
    return executionType == ExecutionType.OPPORTUNISTIC;
  }

  public boolean hasPlacementRules() {
    return maxPerHost != CapLimit.NONE
        || maxPerRack != CapLimit.NONE
        || !sharedCaps.isEmpty()
        || !required.isEmpty()
        || !preferred.isEmpty()
        || !excluded.isEmpty();
  }
}
