package io.heddle.am;

import org.apache.hadoop.classification.InterfaceAudience;

/** A group gave up. The message says why, and is fit for an application's final diagnostics. */
@InterfaceAudience.Public
public final class AllocationException extends Exception {
  private static final long serialVersionUID = 1L;

  /** How the group stood when it gave up. */
  private final GroupStatus status;

  AllocationException(GroupStatus status) {
    super(status.toString());
    this.status = status;
  }

  /** Returns how the group stood when it gave up. */
  public GroupStatus status() {
    return status;
  }
}
