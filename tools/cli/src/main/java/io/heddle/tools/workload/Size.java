package io.heddle.tools.workload;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An amount of each resource type, under YARN's names for the types.
 *
 * @param amounts the types whose amount is not zero
 */
public record Size(Map<String, Long> amounts) {
  public static final String MEMORY = "memory-mb";
  public static final String VCORES = "vcores";
  public static final String GPU = "yarn.io/gpu";
  public static final Size NONE = new Size(Map.of());

  public Size {
    Map<String, Long> present = new HashMap<>(amounts);
    present.values().removeIf(amount -> amount == 0);
    amounts = Map.copyOf(present);
  }

  public static Size of(long memoryMb, long vcores) {
    return new Size(Map.of(MEMORY, memoryMb, VCORES, vcores));
  }

  /** Returns the amount of a type, which is zero for a type that this size does not name. */
  public long get(String type) {
    return amounts.getOrDefault(type, 0L);
  }

  /** Returns memory, vcores, and then the further types of this size by name. */
  public List<String> types() {
    List<String> standard = List.of(MEMORY, VCORES);
    Stream<String> further =
        amounts.keySet().stream().filter(type -> !standard.contains(type)).sorted();
    return Stream.concat(standard.stream(), further).toList();
  }

  public long[] amountsOf(List<String> types) {
    return types.stream().mapToLong(this::get).toArray();
  }

  public Size with(String type, long amount) {
    Map<String, Long> changed = new HashMap<>(amounts);
    changed.put(type, amount);
    return new Size(changed);
  }

  public Size plus(Size other) {
    Map<String, Long> sum = new HashMap<>(amounts);
    other.amounts.forEach((type, amount) -> sum.merge(type, amount, Long::sum));
    return new Size(sum);
  }

  /** Returns the largest share that this has of any type of a whole. */
  public double largestShareOf(Size whole) {
    return whole.amounts.entrySet().stream()
        .mapToDouble(type -> (double) get(type.getKey()) / type.getValue())
        .max()
        .orElse(0);
  }

  public boolean fitsIn(Size room) {
    return amounts.entrySet().stream().allMatch(need -> need.getValue() <= room.get(need.getKey()));
  }
}
