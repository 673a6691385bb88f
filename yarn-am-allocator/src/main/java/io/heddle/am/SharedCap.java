package io.heddle.am;

import io.heddle.am.internal.model.CapLimit;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * A limit on the containers that several groups may have together on one host or in one rack.
 *
 * <p>Groups of one {@link Allocator} share a cap by naming the same instance in {@link
 * GroupSpec.Builder#share}. With {@code SharedCap.perHost(1)}, a coordinator is never beside a
 * worker.
 */
@InterfaceAudience.Public
public final class SharedCap {
  final CapLimit limit;

  private SharedCap(int perHost, int perRack) {
    this.limit = new CapLimit(perHost, perRack);
  }

  /**
   * Returns a new cap on each host.
   *
   * @param containers the most containers on one host, at least 1
   */
  public static SharedCap perHost(int containers) {
    return new SharedCap(Checks.atLeast(1, containers, "a shared cap per host"), CapLimit.NONE);
  }

  /**
   * Returns a new cap on each rack.
   *
   * @param containers the most containers in one rack, at least 1
   */
  public static SharedCap perRack(int containers) {
    return new SharedCap(CapLimit.NONE, Checks.atLeast(1, containers, "a shared cap per rack"));
  }
}
