package io.heddle.rm.report;

import io.heddle.common.log.LogText;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Amounts, counts and names as an operator says them. */
@InterfaceAudience.Private
public final class Words {

  private static final long MB_PER_GB = 1024;
  private static final long MB_PER_TB = 1024 * MB_PER_GB;
  private static final int MOST_NAMES = 3;

  private Words() {}

  public static Map<String, Long> byType(long[] amounts) {
    ResourceInformation[] types = ResourceUtils.getResourceTypesArray();
    Map<String, Long> named = new LinkedHashMap<>();
    for (int type = 0; type < amounts.length; type++) {
      named.put(types[type].getName(), amounts[type]);
    }
    return Collections.unmodifiableMap(named);
  }

  /** The first {@code types} types of a resource, as {@link #room}. */
  public static String amount(Resource resource, int types) {
    return room(
        Arrays.stream(resource.getResources())
            .limit(types)
            .mapToLong(one -> Math.max(0, one.getValue()))
            .toArray());
  }

  /** Such as "4 GB", or "4 GB, 2 vcores" if more than memory counts. */
  public static String amount(long[] amounts) {
    return amount(amounts, false);
  }

  /**
   * What is free, held or allowed. Unlike a container's size, it names the devices that it has none
   * of.
   */
  public static String room(long[] amounts) {
    return amount(amounts, true);
  }

  private static String amount(long[] amounts, boolean withZeros) {
    StringBuilder text = new StringBuilder(memory(amounts[0]));
    for (int type = 1; type < amounts.length; type++) {
      if (type == Resource.VCORES_INDEX) {
        text.append(", ").append(count(amounts[type], "vcore"));
      } else if (amounts[type] > 0 || withZeros) {
        ResourceInformation info = ResourceUtils.getResourceTypesArray()[type];
        text.append(", ")
            .append(amounts[type])
            .append(info.getUnits())
            .append(' ')
            .append(info.getName());
      }
    }
    return text.toString();
  }

  /** Never rounded up, and exact at the sizes of containers: 8150 MB must not read as 8 GB. */
  static String memory(long mb) {
    boolean inGb =
        mb == 0 || mb >= 16 * MB_PER_GB || (mb >= MB_PER_GB && mb % (MB_PER_GB / 2) == 0);
    long unit = mb >= 10 * MB_PER_TB ? MB_PER_TB : inGb ? MB_PER_GB : 1;
    long tenths = 10 * mb / unit;
    return tenths / 10
        + (tenths % 10 == 0 ? "" : "." + tenths % 10)
        + (unit == 1 ? " MB" : unit == MB_PER_GB ? " GB" : " TB");
  }

  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** The nodes that are left of some, when the others have been ruled out. */
  public static String which(int left, int all) {
    return all == 1
        ? "the only node"
        : left == all ? "all " + all + " nodes" : "the last " + left + " of the " + all + " nodes";
  }

  public static String duration(long millis) {
    long seconds = TimeUnit.MILLISECONDS.toSeconds(millis);
    if (seconds < 2) {
      return millis + " ms";
    }
    long minutes = TimeUnit.SECONDS.toMinutes(seconds);
    return minutes < 2
        ? seconds + " s"
        : minutes < 120 ? minutes + " min" : TimeUnit.MINUTES.toHours(minutes) + " h";
  }

  public static String partition(String name) {
    return name.isEmpty() ? "the default partition" : "partition " + name;
  }

  /** The first few names, and how many more there are. */
  public static String names(Collection<String> names) {
    String first =
        names.stream()
            .sorted()
            .limit(MOST_NAMES)
            .map(LogText::printable)
            .collect(Collectors.joining(", "));
    return names.size() > MOST_NAMES
        ? first + " and " + (names.size() - MOST_NAMES) + " more"
        : first;
  }
}
