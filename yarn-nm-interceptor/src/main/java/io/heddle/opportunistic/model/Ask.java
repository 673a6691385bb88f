package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** One opportunistic {@code ResourceRequest}: the number of containers now wanted at a place. */
@InterfaceAudience.Private
public final class Ask {
  /** The place that stands for every node. */
  public static final String ANYWHERE = "*";

  public final AskKey key;

  /** A node name, a rack or {@link #ANYWHERE}. */
  public final String place;

  public final int count;
  public final boolean relaxLocality;

  /** Null leaves the choice to the application's or the queue's default. */
  public final @Nullable String label;

  public Ask(AskKey key, String place, int count, boolean relaxLocality, @Nullable String label) {
    this.key = key;
    this.place = place;
    this.count = count;
    this.relaxLocality = relaxLocality;
    this.label = label;
  }

  /** Whether this is the ask that holds its request's total. */
  public boolean isAnywhere() {
    return place.equals(ANYWHERE);
  }

  /** The same ask with relaxed locality: parted from its hosts, a strict total allows no node. */
  public Ask relaxed() {
    return new Ask(key, place, count, true, label);
  }

  /** The same ask for one container fewer. */
  public Ask lessOne() {
    return new Ask(key, place, count - 1, relaxLocality, label);
  }

  @Override
  public String toString() {
    return count
        + " at "
        + place
        + (relaxLocality ? "" : " only")
        + " ("
        + key
        + ", label "
        + label
        + ")";
  }
}
