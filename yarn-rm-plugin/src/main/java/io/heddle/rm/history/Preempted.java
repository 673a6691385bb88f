package io.heddle.rm.history;

import org.apache.hadoop.classification.InterfaceAudience;

/** The containers that a job lost to preemption, or because lent room was taken back. */
@InterfaceAudience.Private
public final class Preempted {
  public static final Preempted NONE = new Preempted(0, 0, 0);

  public final long containers;

  /** How many of them were ApplicationMasters. */
  public final long masters;

  /** What they had held until then. */
  public final double mbSeconds;

  public Preempted(long containers, long masters, double mbSeconds) {
    this.containers = containers;
    this.masters = masters;
    this.mbSeconds = mbSeconds;
  }

  public Preempted plus(Preempted other) {
    return new Preempted(
        containers + other.containers, masters + other.masters, mbSeconds + other.mbSeconds);
  }
}
