package io.heddle.rm.placement;

import io.heddle.common.settings.Setting;
import java.util.function.BinaryOperator;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * A setting that queues and jobs may have: {@code <queue-path>.heddle.<rule>} as a key, or {@code
 * heddle.<rule>=<value>} as a tag.
 *
 * @param <T> the type of its value
 */
@InterfaceAudience.Private
public final class Rule<T> {
  /** What a rule's name follows, in a tag and after a queue's path. */
  public static final String PREFIX = "heddle.";

  public final Setting<T> setting;
  public final boolean isForQueues;

  /** Gives the value that counts where two are set. */
  final BinaryOperator<T> stricter;

  private Rule(Setting<T> setting, boolean isForQueues, BinaryOperator<T> stricter) {
    this.setting = setting;
    this.isForQueues = isForQueues;
    this.stricter = stricter;
  }

  public static <T> Rule<T> of(Setting<T> setting, BinaryOperator<T> stricter) {
    return new Rule<>(setting, true, stricter);
  }

  public static <T> Rule<T> tagOnly(Setting<T> setting, BinaryOperator<T> stricter) {
    return new Rule<>(setting, false, stricter);
  }

  public String name() {
    return setting.key();
  }
}
