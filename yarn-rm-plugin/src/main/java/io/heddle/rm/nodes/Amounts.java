package io.heddle.rm.nodes;

import io.heddle.rm.index.NodeState;
import java.util.Arrays;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Reads a {@link Resource}, whose amounts the ResourceManager has put in their types' units. */
@InterfaceAudience.Private
public final class Amounts {
  private Amounts() {}

  /** How many resource types a calculator counts. */
  public static int typesOf(ResourceCalculator calculator) {
    return calculator instanceof DefaultResourceCalculator
        ? 1
        : ResourceUtils.getResourceTypesArray().length;
  }

  /** The first {@code types} amounts, none negative. */
  public static long[] toArray(Resource resource, int types) {
    long[] amounts = new long[types];
    for (int type = 0; type < types; type++) {
      amounts[type] = Math.max(0, of(resource, type));
    }
    return amounts;
  }

  public static long of(Resource resource, int type) {
    ResourceInformation[] all = resource.getResources();
    return type < all.length ? all[type].getValue() : 0;
  }

  /** 0 for a type that the cluster does not have. */
  public static long of(Resource resource, String type) {
    Integer index = ResourceUtils.getResourceTypeIndex().get(type);
    return index == null ? 0 : of(resource, index);
  }

  public static boolean isAnyAboveZero(Resource resource) {
    for (ResourceInformation amount : resource.getResources()) {
      if (amount.getValue() > 0) {
        return true;
      }
    }
    return false;
  }

  /** Whether two resources together cover a size. */
  public static boolean cover(long[] size, Resource one, Resource other) {
    for (int type = 0; type < size.length; type++) {
      if (size[type] > of(one, type) + of(other, type)) {
        return false;
      }
    }
    return true;
  }

  /** The largest share that one amount has of another, over the first {@code types} types. */
  public static double share(Resource part, Resource whole, int types) {
    double share = 0;
    for (int type = 0; type < types; type++) {
      share = Math.max(share, (double) of(part, type) / (double) Math.max(1, of(whole, type)));
    }
    return share;
  }

  /** Whether it has anything but memory and vcores. */
  public static boolean hasDevices(Resource resource) {
    return Arrays.stream(resource.getResources())
        .skip(NodeState.FIRST_DEVICE)
        .anyMatch(amount -> amount.getValue() > 0);
  }
}
