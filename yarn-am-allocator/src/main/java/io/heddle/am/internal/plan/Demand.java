package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.GroupRules;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;

/** What a group has and lacks at one moment: all that a survey and a plan know of it. */
@InterfaceAudience.Private
public final class Demand {
  public final GroupRules rules;
  public final Caps caps;
  public final HostFailures failures;

  /** The size that a container really takes. */
  public final Resource size;

  public final int held;
  public final int missing;

  /** The time at which the group gives up. */
  public final long deadline;

  public Demand(
      GroupRules rules,
      Caps caps,
      HostFailures failures,
      Resource size,
      int held,
      int missing,
      long deadline) {
    this.rules = rules;
    this.caps = caps;
    this.failures = failures;
    this.size = size;
    this.held = held;
    this.missing = missing;
    this.deadline = deadline;
  }
}
