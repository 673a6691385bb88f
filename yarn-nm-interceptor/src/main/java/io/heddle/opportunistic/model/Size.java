package io.heddle.opportunistic.model;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** An amount of every resource type. */
@InterfaceAudience.Private
public final class Size implements Comparable<Size> {
  public static final Size ZERO = new Size(0, 0);

  public final long memoryMb;
  public final long vcores;

  /** Further resource types by name, without those whose amount is zero. */
  public final SortedMap<String, Long> others;

  public Size(long memoryMb, long vcores) {
    this(memoryMb, vcores, Collections.emptyMap());
  }

  public Size(long memoryMb, long vcores, Map<String, Long> others) {
    this.memoryMb = memoryMb;
    this.vcores = vcores;
    if (others.isEmpty()) {
      this.others = Collections.emptySortedMap();
    } else {
      SortedMap<String, Long> copy = new TreeMap<>(others);
      copy.values().removeIf(amount -> amount == 0);
      this.others = Collections.unmodifiableSortedMap(copy);
    }
  }

  /** The amount of a further resource type. */
  public long other(String type) {
    return others.getOrDefault(type, 0L);
  }

  /** The sum, type by type. */
  public Size plus(Size more) {
    Map<String, Long> sum = others;
    if (!more.others.isEmpty()) {
      sum = new HashMap<>(others);
      for (Map.Entry<String, Long> entry : more.others.entrySet()) {
        sum.merge(entry.getKey(), entry.getValue(), Long::sum);
      }
    }
    return new Size(memoryMb + more.memoryMb, vcores + more.vcores, sum);
  }

  /** The difference, type by type, never below zero. */
  public Size less(Size taken) {
    Map<String, Long> rest = others;
    if (!others.isEmpty()) {
      rest = new HashMap<>(others);
      rest.replaceAll((type, amount) -> Math.max(0, amount - taken.other(type)));
    }
    return new Size(
        Math.max(0, memoryMb - taken.memoryMb), Math.max(0, vcores - taken.vcores), rest);
  }

  /** Whether every amount lies between zero and the limit's. */
  public boolean fitsIn(Size limit) {
    return memoryMb >= 0
        && memoryMb <= limit.memoryMb
        && vcores >= 0
        && vcores <= limit.vcores
        && othersFit(ZERO, limit);
  }

  /** Whether the further resource types fit in what {@code taken} leaves of the limit. */
  boolean othersFit(Size taken, Size limit) {
    if (others.isEmpty()) {
      return true;
    }
    for (Map.Entry<String, Long> entry : others.entrySet()) {
      long left = limit.other(entry.getKey()) - taken.other(entry.getKey());
      if (entry.getValue() < 0 || entry.getValue() > left) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int compareTo(Size other) {
    if (memoryMb != other.memoryMb) {
      return Long.compare(memoryMb, other.memoryMb);
    }
    if (vcores != other.vcores) {
      return Long.compare(vcores, other.vcores);
    }
    return others.equals(other.others) ? 0 : others.toString().compareTo(other.others.toString());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Size && compareTo((Size) other) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(memoryMb * 1021 + vcores) + others.hashCode();
  }

  @Override
  public String toString() {
    return memoryMb + " MB, " + vcores + " vcores" + (others.isEmpty() ? "" : ", " + others);
  }
}
