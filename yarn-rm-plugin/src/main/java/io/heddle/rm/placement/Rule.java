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

  final boolean isForTags;

  /** Gives the value that counts where two are set. */
  final BinaryOperator<T> stricter;

  final boolean defaultBindsTags;

  private Rule(
      Setting<T> setting,
      boolean isForQueues,
      boolean isForTags,
      boolean defaultBindsTags,
      BinaryOperator<T> stricter) {
    this.defaultBindsTags = defaultBindsTags;
    this.setting = setting;
    this.isForQueues = isForQueues;
    this.isForTags = isForTags;
    this.stricter = stricter;
  }

  public static <T> Rule<T> of(Setting<T> setting, BinaryOperator<T> stricter) {
    return new Rule<>(setting, true, true, false, stricter);
  }

  /** A rule that protects other jobs, so that only a queue may set it looser than its default. */
  public static <T> Rule<T> boundByDefault(Setting<T> setting, BinaryOperator<T> stricter) {
    return new Rule<>(setting, true, true, true, stricter);
  }

  public static <T> Rule<T> tagOnly(Setting<T> setting, BinaryOperator<T> stricter) {
    return new Rule<>(setting, false, true, false, stricter);
  }

  /** A queue has only one value of a rule, so none is stricter. */
  public static <T> Rule<T> queueOnly(Setting<T> setting) {
    return new Rule<>(setting, true, false, false, (one, same) -> one);
  }

  public String name() {
    return setting.key();
  }
}
