package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.rm.usage.LendingSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/** The settings of HeddleScheduler itself. They are read again by every queue refresh. */
@InterfaceAudience.Private
public final class SchedulerSettings {
  public static final String PREFIX = "heddle.scheduler.";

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

  private static final Setting<Duration> RAMP =
      Setting.duration(
          "ramp",
          "0",
          Duration.ZERO,
          Duration.ofHours(24),
          "Beyond its guarantee, a queue or user grows by a whole partition in this time. 0 sets no bound.");

  private static final Setting<Boolean> STEER_PREEMPTION =
      Setting.flag(
          "steer-preemption",
          true,
          "Whether preemption clears one node for an ask that Hadoop's own victims would not help.");

  private static final Setting<Boolean> INHERIT_POLICY =
      Setting.flag(
          "inherit-policy", false, "Whether a queue that names no policy takes its parent's.");

  private static final Setting<Duration> ATTRIBUTE_WAIT =
      Setting.duration(
          "attribute-wait",
          "5s",
          Duration.ZERO,
          Duration.ofHours(1),
          "How long after a node joins it meets no != of a rule by lacking the attribute.");

  private static final Setting<Double> GANGS_MAX_IDLE =
      Setting.share(
          "gangs.max-idle",
          1.0,
          "The share of a partition that gangs may hold while they are not whole.");

  /** Every setting, with its key relative to {@link #PREFIX}. */
  public static final List<Setting<?>> ALL =
      Collections.unmodifiableList(
          Stream.concat(
                  Stream.<Setting<?>>of(
                      LOCALITY_WAIT,
                      SAME_CALL_GRANTS,
                      PASS_MAX_CONTAINERS,
                      PASS_MAX_TIME,
                      MAX_RESERVATIONS,
                      RESERVATION_PATIENCE,
                      RAMP,
                      STEER_PREEMPTION,
                      INHERIT_POLICY,
                      ATTRIBUTE_WAIT,
                      GANGS_MAX_IDLE,
                      PluginDefinition.NAMES),
                  LendingSettings.ALL.stream())
              .collect(Collectors.toList()));

  public final Duration localityWait;
  public final boolean sameCallGrants;
  public final int passMaxContainers;
  public final Duration passMaxTime;
  public final int maxReservations;
  public final Duration reservationPatience;
  public final Duration ramp;
  public final boolean steersPreemption;
  public final boolean inheritsPolicy;
  public final Duration attributeWait;
  public final double gangsMaxIdle;
  public final LendingSettings lending;
  public final List<PluginDefinition> plugins;

  private SchedulerSettings(
      SettingsReader reader, Map<String, String> pluginKeys, List<Problem> problems) {
    localityWait = reader.get(LOCALITY_WAIT);
    sameCallGrants = reader.get(SAME_CALL_GRANTS);
    passMaxContainers = reader.get(PASS_MAX_CONTAINERS);
    passMaxTime = reader.get(PASS_MAX_TIME);
    maxReservations = reader.get(MAX_RESERVATIONS);
    reservationPatience = reader.get(RESERVATION_PATIENCE);
    ramp = reader.get(RAMP);
    steersPreemption = reader.get(STEER_PREEMPTION);
    inheritsPolicy = reader.get(INHERIT_POLICY);
    attributeWait = reader.get(ATTRIBUTE_WAIT);
    gangsMaxIdle = reader.get(GANGS_MAX_IDLE);
    lending = new LendingSettings(reader);
    if (lending.lends && !steersPreemption) {
      reader.reject(
          STEER_PREEMPTION.key(),
          "must be true while "
              + PREFIX
              + LendingSettings.ENABLED.key()
              + " is: Hadoop's own victims would be borrowed containers, whose room only borrowers can use");
    }
    plugins = PluginDefinition.readAll(reader.get(PluginDefinition.NAMES), pluginKeys, problems);
    reader.rejectUnknown(ALL);
  }

  /** Reads the settings, and adds whatever is wrong with them to {@code problems}. */
  public static SchedulerSettings read(Configuration conf, List<Problem> problems) {
    Map<String, String> own = conf.getPropsWithPrefix(PREFIX);
    own.keySet().removeIf(key -> (PREFIX + key).startsWith(PluginDefinition.PREFIX));
    return new SchedulerSettings(
        new SettingsReader(PREFIX, own, problems),
        conf.getPropsWithPrefix(PluginDefinition.PREFIX),
        problems);
  }

  @Override
  public String toString() {
    return String.join(
        ", ",
        LOCALITY_WAIT.key() + "=" + localityWait.toMillis() + "ms",
        SAME_CALL_GRANTS.key() + "=" + sameCallGrants,
        PASS_MAX_CONTAINERS.key() + "=" + passMaxContainers,
        PASS_MAX_TIME.key() + "=" + passMaxTime.toMillis() + "ms",
        MAX_RESERVATIONS.key() + "=" + maxReservations,
        RESERVATION_PATIENCE.key() + "=" + reservationPatience.toMillis() + "ms",
        RAMP.key() + "=" + ramp.toMillis() + "ms",
        STEER_PREEMPTION.key() + "=" + steersPreemption,
        INHERIT_POLICY.key() + "=" + inheritsPolicy,
        ATTRIBUTE_WAIT.key() + "=" + attributeWait.toMillis() + "ms",
        GANGS_MAX_IDLE.key() + "=" + gangsMaxIdle,
        "lending=" + lending,
        PluginDefinition.NAMES.key() + "=" + plugins);
  }
}
