package io.heddle.rm.history;

import org.apache.hadoop.classification.InterfaceAudience;

/** Containers of about one age, which already ran when a ResourceManager took their job over. */
@InterfaceAudience.Private
public final class Inherited {
  /** Of all of them together. */
  public final Size size;

  /** The mean, weighted by memory. */
  public final long startedAt;

  public Inherited(Size size, long startedAt) {
    this.size = size;
    this.startedAt = startedAt;
  }

  public Inherited plus(Inherited other) {
    Size both = size.plus(other.size);
    double weight = other.size.mb / (double) Math.max(1, both.mb);
    return new Inherited(both, startedAt + Math.round((other.startedAt - startedAt) * weight));
  }
}
