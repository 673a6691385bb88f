package io.heddle.opportunistic.settings;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.common.settings.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** The {@code heddle.opportunistic.*} settings of the interceptor and the processor. */
@InterfaceAudience.Private
public final class OpportunisticSettings {
  /** What every key starts with. */
  public static final String PREFIX = "heddle.opportunistic.";

  public static final Setting<Integer> MAX_CONTAINERS_PER_APPLICATION =
      limitSetting(
          "max-containers-per-application",
          "Most opportunistic containers that one application holds at a time.");
  public static final Setting<Integer> MAX_CONTAINERS_PER_USER =
      limitSetting(
          "max-containers-per-user",
          "Most opportunistic containers that all of one user's applications hold at a time.");
  public static final Setting<Integer> MAX_QUEUED_PER_NODE =
      limitSetting("max-queued-per-node", "Most containers left to queue on a node.");
  public static final Setting<Integer> SAMPLE_SIZE =
      Setting.integer(
          PREFIX + "sample-size",
          128,
          1,
          1024,
          "Nodes whose load one reply describes, besides those that asks name.");
  public static final Setting<Integer> MAX_CONTAINERS_PER_CALL =
      Setting.integer(
          PREFIX + "max-containers-per-call",
          1000,
          1,
          2000,
          "Most opportunistic containers placed in one allocate call.");
  public static final Setting<Boolean> PLACE_IN_RESOURCEMANAGER =
      Setting.flag(
          PREFIX + "place-in-resourcemanager",
          false,
          "Whether the processor places the asks of AMs that have no interceptor.");
  public static final Setting<Set<String>> ALLOWED_RESOURCE_TYPES =
      Setting.of(
          PREFIX + "allowed-resource-types",
          "",
          "names of resource types, separated by commas",
          "Types besides memory and vcores that an opportunistic container may hold.",
          text -> new HashSet<>(Arrays.asList(text.split("\\s*,\\s*"))));
  public static final Setting<ProxiedMasters> PROXIED_MASTERS =
      Setting.of(
          PREFIX + "proxied-masters",
          "opted-in",
          "opted-in, all or none",
          "Which new AMs the listener sends to the proxy.",
          ProxiedMasters::parse);

  /** Every setting. Their keys are whole, the prefix included. */
  public static final List<Setting<?>> ALL =
      Collections.unmodifiableList(
          Arrays.asList(
              MAX_CONTAINERS_PER_APPLICATION,
              MAX_CONTAINERS_PER_USER,
              MAX_QUEUED_PER_NODE,
              SAMPLE_SIZE,
              MAX_CONTAINERS_PER_CALL,
              PLACE_IN_RESOURCEMANAGER,
              ALLOWED_RESOURCE_TYPES,
              PROXIED_MASTERS));

  private final Map<String, String> values = new HashMap<>();
  private final List<Problem> problems = new ArrayList<>();
  private final SettingsReader reader;

  /**
   * Reads the settings.
   *
   * @param written a whole configuration
   * @param expand gives a key's value with its variables expanded
   */
  public OpportunisticSettings(
      Iterable<Map.Entry<String, String>> written, UnaryOperator<String> expand) {
    for (Map.Entry<String, String> entry : written) {
      String key = entry.getKey();
      if (!isMeantForUs(key)) {
        continue;
      }
      Setting<?> nearest =
          Collections.min(ALL, Comparator.comparingInt(known -> Spelling.edits(key, known.key())));
      if (!nearest.key().equals(key)) {
        String message = "unknown setting; did you mean " + nearest.key() + "?";
        problems.add(new Problem(key, entry.getValue(), message));
      } else if (expand.apply(key).trim().isEmpty() && !nearest.defaultText().isEmpty()) {
        problems.add(new Problem(key, "", "must be " + nearest.allowed()));
      } else {
        values.put(key, expand.apply(key).trim());
      }
    }
    reader = new SettingsReader("", values, problems);
    ALL.forEach(reader::get);
    problems.sort(Comparator.comparing(Problem::key));
  }

  /** Every problem with the settings, by key. */
  public List<Problem> problems() {
    return Collections.unmodifiableList(problems);
  }

  /**
   * A setting's value; {@code Integer.MAX_VALUE} for a limit that is off.
   *
   * @throws IllegalArgumentException naming every problem, if any setting has one
   */
  public <T> T get(Setting<T> setting) {
    Problem.throwIfAny(problems);
    return reader.get(setting);
  }

  /** Some settings as they are written, for a start-up line. */
  public String describe(Setting<?>... settings) {
    return Arrays.stream(settings)
        .map(one -> one.key() + "=" + values.getOrDefault(one.key(), one.defaultText()))
        .collect(Collectors.joining(", "));
  }

  private static Setting<Integer> limitSetting(String key, String description) {
    return Setting.of(
        PREFIX + key,
        "-1",
        "a whole number from 0, or -1 for no limit",
        description,
        text -> {
          int value = Integer.parseInt(text);
          Setting.require(value >= -1);
          return value == -1 ? Integer.MAX_VALUE : value;
        });
  }

  /** Also catches a slip in the prefix itself, such as {@code heddle.oportunistic.}. */
  private static boolean isMeantForUs(String key) {
    int end = key.indexOf('.', "heddle.".length());
    return key.toLowerCase(Locale.ROOT).startsWith(PREFIX)
        || (end > 0 && Spelling.edits(key.substring(0, end + 1), PREFIX) <= 2);
  }
}
