package io.heddle.rm.feature.lending;

import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.placement.Rule;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;

/** The settings of lending, and its rule. */
@InterfaceAudience.Private
public final class LendingSettings {
  public static final Setting<Boolean> ENABLED =
      Setting.flag(
          "lending.enabled", false, "Whether nodes lend the room that containers leave unused.");
  public static final Setting<Boolean> DRY_RUN =
      Setting.flag(
          "lending.dry-run",
          false,
          "Whether lending only reports what it would do, enabled or not.");
  public static final Setting<Duration> WINDOW =
      Setting.duration(
          "lending.window",
          "5m",
          Duration.ofMillis(1),
          Duration.ofHours(24),
          "How long room must have been unused before it is lent.");
  private static final Setting<Duration> WARM_UP =
      Setting.duration(
          "lending.warm-up",
          "1m",
          Duration.ZERO,
          Duration.ofHours(24),
          "How long a new container counts at its full size, if the window is no shorter.");
  private static final Setting<Double> MARGIN =
      Setting.share(
          "lending.margin",
          0.15,
          "The share of a node that is never lent. Room is taken back when half of it is in use.");
  private static final Setting<Double> MEMORY_RATIO =
      ratio("lending.memory-ratio", "1.3", "memory");
  private static final Setting<Double> CPU_RATIO = ratio("lending.cpu-ratio", "1.5", "vcores");
  static final Setting<Boolean> WATCH_CPU =
      Setting.flag(
          "lending.watch-cpu", true, "Whether busy processors stop lending and take room back.");

  public static final Rule<Optional<Boolean>> USE_LENT_ROOM =
      Rule.of(
          Setting.of(
              "use-lent-room",
              "none",
              "true, false or none",
              "Whether containers may run in lent room, from which they can be taken back.",
              text -> {
                Setting.require(
                    Stream.of("true", "false", "none").anyMatch(text::equalsIgnoreCase));
                return text.equalsIgnoreCase("none")
                    ? Optional.empty()
                    : Optional.of(Boolean.valueOf(text));
              }),
          // It takes a yes, and no no.
          (one, other) -> !one.isPresent() || !other.orElse(true) ? other : one);

  public static final Schema SCHEMA =
      Schema.of(
          Arrays.asList(
              ENABLED, DRY_RUN, WINDOW, WARM_UP, MARGIN, MEMORY_RATIO, CPU_RATIO, WATCH_CPU),
          USE_LENT_ROOM);

  /** Whether containers are placed in lent room. */
  public final boolean lends;

  public final boolean dryRun;
  public final long windowMillis;
  public final long warmUpMillis;
  final double margin;
  final double memoryRatio;
  final double cpuRatio;
  final boolean watchesCpu;

  public LendingSettings(SchedulerSettings settings) {
    dryRun = settings.get(DRY_RUN);
    lends = settings.get(ENABLED) && !dryRun;
    windowMillis = settings.get(WINDOW).toMillis();
    warmUpMillis = Math.min(windowMillis, settings.get(WARM_UP).toMillis());
    margin = settings.get(MARGIN);
    memoryRatio = settings.get(MEMORY_RATIO);
    cpuRatio = settings.get(CPU_RATIO);
    watchesCpu = settings.get(WATCH_CPU);
  }

  /** Whether nodes work out what they could lend. */
  public boolean isOn() {
    return lends || dryRun;
  }

  private static Setting<Double> ratio(String key, String usual, String type) {
    return Setting.of(
        key,
        usual,
        "a number from 1 to 4",
        "The most that a node holds, as a multiple of its " + type + ".",
        text -> {
          double value = new BigDecimal(text).doubleValue();
          Setting.require(value >= 1 && value <= 4);
          return value;
        });
  }
}
