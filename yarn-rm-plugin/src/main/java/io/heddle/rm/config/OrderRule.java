package io.heddle.rm.config;

import io.heddle.common.settings.Setting;
import io.heddle.rm.placement.Rule;
import org.apache.hadoop.classification.InterfaceAudience;

/** The rule by which a queue serves its applications in Heddle's order, and not in Hadoop's. */
@InterfaceAudience.Private
public final class OrderRule {
  static final String LEAST_WORK_TEXT = "least-work";

  public static final Rule<Boolean> LEAST_WORK =
      Rule.queueOnly(
          Setting.of(
              "order",
              "none",
              "least-work or none",
              "Whether a queue serves the application with the least work left first.",
              text -> {
                Setting.require(
                    text.equalsIgnoreCase(LEAST_WORK_TEXT) || text.equalsIgnoreCase("none"));
                return !text.equalsIgnoreCase("none");
              }));

  private OrderRule() {}
}
