package io.heddle.tools.simulate;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.settings.Problem;
import io.heddle.tools.cluster.Scheme;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that choose the schemes to compare, and their settings. */
final class SchemeOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command = CommandSpec.create();

  @Option(
      names = "--schemes",
      paramLabel = "NAME",
      split = ",",
      description = "Run only these of stock, stock-multi-node, spread and pack.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "POLICY.KEY=VALUE",
      description = "A policy's setting, such as pack.threshold=0.8. May be repeated.")
  Map<String, String> settings = new LinkedHashMap<>();

  /** Returns the chosen schemes, for a cluster with these resource types. */
  List<Scheme> schemes(List<String> types) {
    requireAmong("--schemes", names, Scheme.POLICIES.stream().map(Scheme::name).toList());
    requireAmong(
        "--set",
        settings.keySet(),
        Stream.concat(
                PolicySettings.SPREAD.stream().map(s -> Scheme.SPREAD.name() + "." + s.key()),
                PolicySettings.PACK.stream().map(s -> Scheme.PACK.name() + "." + s.key()))
            .toList());
    return Scheme.POLICIES.stream()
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
