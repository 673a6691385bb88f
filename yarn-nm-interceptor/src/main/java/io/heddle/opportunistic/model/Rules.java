package io.heddle.opportunistic.model;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** How the ResourceManager would read one application's asks, were they guaranteed. */
@InterfaceAudience.Private
public final class Rules {
  /** The smallest container, and the step between sizes. */
  public final Size minimum;

  /** The largest container of the application's queue. */
  public final Size maximum;

  /** Whether the scheduler's resource calculator looks at memory alone. */
  public final boolean memoryOnly;

  /** The partition of an ask with no label: the application's, else the queue's default. */
  public final String defaultPartition;

  /** Partitions that are closed to applications submitted elsewhere, and that keep their own. */
  public final Set<String> enforcedPartitions;

  public Rules(
      Size minimum,
      Size maximum,
      boolean memoryOnly,
      String defaultPartition,
      Set<String> enforcedPartitions) {
    this.minimum = minimum;
    this.maximum = maximum;
    this.memoryOnly = memoryOnly;
    this.defaultPartition = defaultPartition;
    this.enforcedPartitions = enforcedPartitions;
  }

  /** The size of the container that answers an ask, or null if the ask is out of range. */
  public @Nullable Size normalise(Size asked) {
    if (!asked.fitsIn(maximum)) {
      return null;
    }
    long memoryMb = round(asked.memoryMb, minimum.memoryMb, maximum.memoryMb);
    if (memoryOnly) {
      return new Size(memoryMb, memoryMb > 0 ? 1 : 0);
    }
    Map<String, Long> others = new HashMap<>(maximum.others);
    others.replaceAll((type, most) -> round(asked.other(type), minimum.other(type), most));
    return new Size(memoryMb, round(asked.vcores, minimum.vcores, maximum.vcores), others);
  }

  /** The partition in which an ask with this label runs. */
  public String partitionOf(@Nullable String label) {
    return label == null
            || enforcedPartitions.contains(label)
            || enforcedPartitions.contains(defaultPartition)
        ? defaultPartition
        : label;
  }

  private static long round(long amount, long step, long most) {
    long atLeast = Math.max(amount, step);
    return Math.min(most, step <= 0 ? atLeast : (atLeast + step - 1) / step * step);
  }
}
