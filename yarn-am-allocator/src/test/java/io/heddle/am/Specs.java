package io.heddle.am;

import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.GroupRules;

/** Opens a spec to the tests of the internal packages. */
public final class Specs {
  private Specs() {}

  public static GroupRules rulesOf(GroupSpec.Builder spec) {
    return spec.build().rules;
  }

  public static CapLimit limitOf(SharedCap cap) {
    return cap.limit;
  }
}
