package io.heddle.rm.usage;

import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.classification.InterfaceAudience;

/** The settings of lending, with keys relative to the scheduler's prefix. */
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
  private static final Setting<Boolean> WATCH_CPU =
      Setting.flag(
          "lending.watch-cpu", true, "Whether busy processors stop lending and take room back.");

  public static final List<Setting<?>> ALL =
      Collections.unmodifiableList(
          Arrays.asList(
              ENABLED, DRY_RUN, WINDOW, WARM_UP, MARGIN, MEMORY_RATIO, CPU_RATIO, WATCH_CPU));

  /** Whether containers are placed in lent room. */
  public final boolean lends;

  public final boolean dryRun;
  public final long windowMillis;
  public final long warmUpMillis;
  final double margin;
  final double memoryRatio;
  final double cpuRatio;
  final boolean watchesCpu;

  public LendingSettings(SettingsReader reader) {
    dryRun = reader.get(DRY_RUN);
    lends = reader.get(ENABLED) && !dryRun;
    windowMillis = reader.get(WINDOW).toMillis();
    warmUpMillis = Math.min(windowMillis, reader.get(WARM_UP).toMillis());
    margin = reader.get(MARGIN);
    memoryRatio = reader.get(MEMORY_RATIO);
    cpuRatio = reader.get(CPU_RATIO);
    watchesCpu = reader.get(WATCH_CPU);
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

  @Override
  public String toString() {
    return !isOn()
        ? "off"
        : String.format(
            Locale.ROOT,
            "%s (window=%dms, warm-up=%dms, margin=%s, memory-ratio=%s, cpu-ratio=%s, watch-cpu=%s)",
            lends ? "on" : "dry run",
            windowMillis,
            warmUpMillis,
            margin,
            memoryRatio,
            cpuRatio,
            watchesCpu);
  }
}
