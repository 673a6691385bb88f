package io.heddle.rm.config;

import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.classification.InterfaceAudience;

/** The settings and rules that exist: the core's, and those that features declare. Immutable. */
@InterfaceAudience.Private
public final class Schema {
  public static final Schema CORE =
      new Schema(SchedulerSettings.OWN, PlacementRules.ALL, reader -> {})
          .and(of(Collections.emptyList(), OrderRule.LEAST_WORK))
          .and(new Schema(Collections.emptyList(), PolicyRule.ALL, reader -> {}));

  /** With keys relative to {@link SchedulerSettings#PREFIX}. */
  public final List<Setting<?>> settings;

  public final List<Rule<?>> rules;
  final Consumer<SettingsReader> check;

  private Schema(List<Setting<?>> settings, List<Rule<?>> rules, Consumer<SettingsReader> check) {
    this.settings = settings;
    this.rules = rules;
    this.check = check;
  }

  public static Schema of(List<Setting<?>> settings, Rule<?>... rules) {
    return new Schema(settings, Arrays.asList(rules), reader -> {});
  }

  public Schema and(Schema other) {
    return new Schema(
        join(settings, other.settings), join(rules, other.rules), check.andThen(other.check));
  }

  /** Adds a check of settings that are each valid, but may not go together. */
  public Schema checking(Consumer<SettingsReader> more) {
    return new Schema(settings, rules, check.andThen(more));
  }

  private static <T> List<T> join(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return Collections.unmodifiableList(both);
  }
}
