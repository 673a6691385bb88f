package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.GroupRules;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** What a group has and lacks at one moment: all that a survey and a plan know of it. */
@InterfaceAudience.Private
public final class Demand {
  final GroupRules rules;
  final Caps caps;
  final HostFailures failures;

  /** The size that a container really takes. */
  final Resource size;

  /** The resource types that the scheduler counts, if that is known. */
  public @Nullable Fit fit;

  public int held;
  public int missing;

  /** How many missing containers may still wait for a preferred host. */
  public int patient;

  /** Whether the missing containers are of use only all at once. */
  public boolean gang;

  /** Whether the RM would refuse this size just now, so that no node suits the group. */
  public boolean oversize;

  /** Whether hosts have left it unanswered in this wait, so that its own choice is in doubt. */
  public boolean doubtsHosts;

  public long now;

  /** The time at which the group gives up. */
  public long deadline;

  /** Hosts whose free room was asked for in vain, and when last. */
  public Map<String, Long> silent = Collections.emptyMap();

  /** Hosts on which the group wants no further container. */
  public Set<String> done = Collections.emptySet();

  /** Hosts on which the group's container keeps failing, and waits to be started again. */
  public Predicate<String> resting = host -> false;

  /** For each missing container whose predecessor's host is preferred, that host. */
  public List<Home> homes = Collections.emptyList();

  /** Hosts and racks that other groups have named, and that are best left to them. */
  public Set<String> namedByOthers = Collections.emptySet();

  public Demand(GroupRules rules, Caps caps, HostFailures failures, Resource size) {
    this.rules = rules;
    this.caps = caps;
    this.failures = failures;
    this.size = size;
  }

  /** The host of a container's predecessor, and whether the container may still wait for it. */
  public static final class Home {
    public final String host;
    public final boolean patient;

    public Home(String host, boolean patient) {
      this.host = host;
      this.patient = patient;
    }
  }
}
