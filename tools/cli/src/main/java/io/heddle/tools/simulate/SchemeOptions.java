package io.heddle.tools.simulate;

import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.settings.Problem;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Order;
import io.heddle.tools.replay.Site;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that choose the schemes to compare, and their settings. */
final class SchemeOptions {
  private static final String ORDER = "order";

  /** The scheduler's own settings that a replay takes, without their prefix. */
  private static final List<String> OF_SCHEDULER =
      HeddleSchema.ALL.settings.stream()
          .map(setting -> setting.key())
          .filter(key -> key.matches("(autoscale|lending)\\.(?!dry-run).*"))
          .toList();

  @Spec(Spec.Target.MIXEE)
  CommandSpec command = CommandSpec.create();

  @Option(
      names = "--schemes",
      paramLabel = "NAME",
      split = ",",
      description =
          "Run only these of stock, stock-multi-node, spread, pack and, in a replay, stock-tuned.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description =
          "A policy's setting, such as pack.threshold=0.8; or, in a replay, order=fifo,"
              + " order=fair, order=least-work, autoscale.horizon=5m or lending.enabled=true. May be"
              + " repeated.")
  Map<String, String> settings = new LinkedHashMap<>();

  private final List<Scheme> offered;
  private final List<String> furtherKeys;

  private SchemeOptions(List<Scheme> offered, List<String> furtherKeys) {
    this.offered = offered;
    this.furtherKeys = furtherKeys;
  }

  static SchemeOptions ofSimulation() {
    return new SchemeOptions(Scheme.POLICIES, List.of());
  }

  static SchemeOptions ofReplay() {
    return new SchemeOptions(
        Scheme.REPLAYED, Stream.concat(Stream.of(ORDER), OF_SCHEDULER.stream()).toList());
  }

  /** Returns the order that is to replace the queues' own. */
  Optional<Order> order() {
    String given = settings.get(ORDER);
    if (given == null) {
      return Optional.empty();
    }
    String name = given.strip().toLowerCase(Locale.ROOT);
    List<String> allowed = Stream.of(Order.values()).map(Order::toString).toList();
    requireAmong("--set " + ORDER, List.of(name), allowed);
    return Stream.of(Order.values()).filter(order -> order.toString().equals(name)).findAny();
  }

  /** Returns those of the scheduler's own settings that were given, by their full keys. */
  Map<String, String> ofScheduler() {
    Map<String, String> given = new TreeMap<>();
    OF_SCHEDULER.stream()
        .filter(settings::containsKey)
        .forEach(
            key ->
                given.put(SchedulerSettings.PREFIX + key, settings.getOrDefault(key, "").strip()));
    List<Problem> problems = new ArrayList<>();
    new Site(List.of(), given, Map.of()).heddleSettings(problems);
    if (!problems.isEmpty()) {
      throw new ParameterException(
          command.commandLine(),
          "--set " + problems.get(0).toString().replace(SchedulerSettings.PREFIX, ""));
    }
    return given;
  }

  /** Returns the chosen schemes, for a cluster with these resource types. */
  List<Scheme> schemes(List<String> types) {
    requireAmong("--schemes", names, offered.stream().map(Scheme::name).toList());
    List<String> keys = new ArrayList<>(furtherKeys);
    PolicySettings.SPREAD.forEach(setting -> keys.add(Scheme.SPREAD.name() + "." + setting.key()));
    PolicySettings.PACK.forEach(setting -> keys.add(Scheme.PACK.name() + "." + setting.key()));
    requireAmong("--set", settings.keySet(), keys);
    return offered.stream()
        .map(scheme -> configured(scheme, types))
        .filter(scheme -> names.isEmpty() || names.contains(scheme.name()))
        .toList();
  }

  /** Returns a line for each setting that was given. */
  List<String> describe() {
    return settings.entrySet().stream()
        .map(setting -> "Setting: " + setting.getKey() + " = " + setting.getValue())
        .toList();
  }

  private Scheme configured(Scheme plain, List<String> types) {
    Scheme scheme = plain;
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      if (setting.getKey().startsWith(plain.name() + ".")) {
        scheme = scheme.with(PolicySettings.PREFIX + setting.getKey(), setting.getValue());
      }
    }
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    scheme.settings().forEach(conf::set);
    List<Problem> problems = new ArrayList<>();
    PolicyDefinition.readAll(conf, types, problems);
    if (!problems.isEmpty()) {
      throw new ParameterException(
          command.commandLine(),
          "--set " + problems.get(0).toString().replace(PolicySettings.PREFIX, ""));
    }
    return scheme;
  }

  private void requireAmong(String option, Iterable<String> given, List<String> allowed) {
    for (String value : given) {
      if (!allowed.contains(value)) {
        throw new ParameterException(
            command.commandLine(),
            option + " has '" + value + "'; allowed: " + String.join(", ", allowed));
      }
    }
  }
}
