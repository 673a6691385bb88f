package io.heddle.examples;

import io.heddle.am.GroupSpec;
import org.apache.hadoop.yarn.api.records.Resource;

/** A number of containers as the command line gives it: {@code 4}, or {@code 2:8} for a range. */
final class Counts {
  final int least;
  final int most;

  Counts(String text) {
    String[] ends = text.split(":", -1);
    least = Integer.parseInt(ends[0]);
    most = Integer.parseInt(ends[ends.length - 1]);
  }

  static boolean isValid(String text) {
    return text.matches("[0-9]{1,5}(:[0-9]{1,5})?");
  }

  /** Starts to describe a ranked group with one container on a host, elastic if this is a range. */
  GroupSpec.Builder describe(String name, Resource size) {
    GroupSpec.Builder spec = GroupSpec.builder(name, least, size).maxPerHost(1).ranked();
    return isRange() ? spec.growTo(most) : spec;
  }

  boolean isRange() {
    return least != most;
  }
}
