package io.heddle.rm.history;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** A rise or a fall in the number of like containers that an application wants. */
@InterfaceAudience.Private
public final class Asked {
  public final long at;
  public final Role role;
  public final Size size;

  /** How many more it asked for; negative if it withdrew some. */
  public final long count;

  public final int priority;

  /** Empty for the default one. */
  public final String partition;

  public Asked(long at, Role role, Size size, long count, int priority, String partition) {
    this.at = at;
    this.role = role;
    this.size = size;
    this.count = count;
    this.priority = priority;
    this.partition = partition;
  }

  public Asked plus(long more) {
    return new Asked(at, role, size, count + more, priority, partition);
  }

  /** Equal for those that differ only in their time and their count. */
  public List<Object> key() {
    return Arrays.asList(role, size, priority, partition);
  }
}
