package io.heddle.am.internal.model;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.jspecify.annotations.Nullable;

/** The resource types that decide whether a container fits. */
@InterfaceAudience.Private
public enum Fit {
  MEMORY,
  ALL_TYPES;

  /** Returns how many containers of a size fit: the least of (total - used) / size over types. */
  public int copies(Resource size, Resource total, @Nullable Resource used) {
    long copies = Integer.MAX_VALUE;
    for (ResourceInformation need : size.getResources()) {
      boolean counted = this == ALL_TYPES || need.getName().equals(ResourceInformation.MEMORY_URI);
      if (counted && need.getValue() > 0) {
        long free = amount(total, need) - (used == null ? 0 : amount(used, need));
        copies = Math.min(copies, Math.max(0, free) / need.getValue());
      }
    }
    return (int) copies;
  }

  /** Returns how much a resource has of one type, in the units of the given amount. */
  public static long amount(Resource resource, ResourceInformation like) {
    for (ResourceInformation each : resource.getResources()) {
      if (each.getName().equals(like.getName())) {
        return UnitsConversionUtil.convert(each.getUnits(), like.getUnits(), each.getValue());
      }
    }
    return 0;
  }
}
