package io.heddle.rm.config;

import static java.util.Objects.requireNonNull;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/** The settings of HeddleScheduler and its features. Every queue refresh reads them again. */
@InterfaceAudience.Private
public final class SchedulerSettings {
  public static final String PREFIX = "heddle.scheduler.";

  public static final Setting<Boolean> ENABLED =
      Setting.flag(
          "enabled", true, "Whether Heddle places containers. With false, Hadoop's own loop does.");

  private static final Setting<Duration> LOCALITY_WAIT =
      Setting.duration(
          "locality-wait",
          "1s",
          Duration.ZERO,
          Duration.ofHours(1),
          "How long an ask holds out for its busy hosts or racks before it takes another node.");
  private static final Setting<Boolean> SAME_CALL_GRANTS =
      Setting.flag(
          "same-call-grants",
          true,
          "Whether an ask is answered in the allocate call that made it, rather than the next.");
  private static final Setting<Integer> PASS_MAX_CONTAINERS =
      Setting.integer(
          "pass.max-containers",
          1000,
          1,
          1_000_000,
          "The most containers that one scheduling pass places before it gives up the lock.");
  private static final Setting<Duration> PASS_MAX_TIME =
      Setting.duration(
          "pass.max-time",
          "100ms",
          Duration.ofMillis(1),
          Duration.ofMinutes(1),
          "The longest that one scheduling pass holds the lock. An allocate call waits a quarter"
              + " of this for the lock.");
  private static final Setting<Integer> MAX_RESERVATIONS =
      Setting.integer(
          "reservations.max-per-application",
          10,
          0,
          1_000_000,
          "The most nodes that one application may have reserved at a time.");
  private static final Setting<Duration> RESERVATION_PATIENCE =
      Setting.duration(
          "reservations.patience",
          "30s",
          Duration.ofMillis(1),
          Duration.ofHours(24),
          "How long a reservation stays on a node where nothing finishes before it moves to one"
              + " where containers do. It doubles with each move.");

  private static final Setting<Duration> ATTRIBUTE_WAIT =
      Setting.duration(
          "attribute-wait",
          "5s",
          Duration.ZERO,
          Duration.ofHours(1),
          "How long after a node joins it meets no != of a rule by lacking the attribute.");

  static final List<Setting<?>> OWN =
      Arrays.asList(
          ENABLED,
          LOCALITY_WAIT,
          SAME_CALL_GRANTS,
          PASS_MAX_CONTAINERS,
          PASS_MAX_TIME,
          MAX_RESERVATIONS,
          RESERVATION_PATIENCE,
          ATTRIBUTE_WAIT,
          PluginDefinition.NAMES);

  public final Duration localityWait;
  public final boolean sameCallGrants;
  public final int passMaxContainers;
  public final Duration passMaxTime;
  public final int maxReservations;
  public final Duration reservationPatience;

  public final Duration attributeWait;

  public final List<PluginDefinition> plugins;

  private final Map<Setting<?>, Object> values = new LinkedHashMap<>();

  /** Reads the settings, and adds whatever is wrong with them to {@code problems}. */
  public SchedulerSettings(Configuration conf, Schema schema, List<Problem> problems) {
    Map<String, String> own = conf.getPropsWithPrefix(PREFIX);
    own.keySet().removeIf(key -> (PREFIX + key).startsWith(PluginDefinition.PREFIX));
    SettingsReader reader = new SettingsReader(PREFIX, own, problems);
    int before = problems.size();
    schema.settings.forEach(setting -> values.put(setting, reader.get(setting)));
    if (problems.size() == before) {
      schema.check.accept(reader);
    }
    reader.rejectUnknown(schema.settings);
    localityWait = get(LOCALITY_WAIT);
    sameCallGrants = get(SAME_CALL_GRANTS);
    passMaxContainers = get(PASS_MAX_CONTAINERS);
    passMaxTime = get(PASS_MAX_TIME);
    maxReservations = get(MAX_RESERVATIONS);
    reservationPatience = get(RESERVATION_PATIENCE);
    attributeWait = get(ATTRIBUTE_WAIT);
    plugins =
        PluginDefinition.readAll(
            get(PluginDefinition.NAMES),
            conf.getPropsWithPrefix(PluginDefinition.PREFIX),
            problems);
  }

  /** The value of any setting of the schema. */
  @SuppressWarnings("unchecked") // A value has the type of its setting.
  public <T> T get(Setting<T> setting) {
    return (T) requireNonNull(values.get(setting), setting.key());
  }

  @Override
  public String toString() {
    Map<Setting<?>, Object> shown = new LinkedHashMap<>(values);
    shown.replaceAll(SchedulerSettings::shown);
    shown.put(PluginDefinition.NAMES, plugins);
    return shown.entrySet().stream()
        .map(one -> one.getKey().key() + "=" + one.getValue())
        .collect(Collectors.joining(", "));
  }

  private static Object shown(Setting<?> setting, Object value) {
    if (value instanceof Optional) {
      return ((Optional<?>) value).map(set -> shown(setting, set)).orElse(setting.defaultText());
    }
    return value instanceof Duration ? ((Duration) value).toMillis() + "ms" : value;
  }
}
