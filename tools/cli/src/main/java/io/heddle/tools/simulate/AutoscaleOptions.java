package io.heddle.tools.simulate;

import io.heddle.tools.replay.Autoscaling;
import io.heddle.tools.replay.Site;
import io.heddle.tools.report.TimeOption;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that have hosts come and go in a replay. */
final class AutoscaleOptions {
  private static final String LEAST_HOSTS = "--min-hosts";

  @Spec(Spec.Target.MIXEE)
  CommandSpec command = CommandSpec.create();

  @Option(
      names = "--autoscale",
      description = "Rent hosts as they are needed, with --nodes as the most, and give the bill.")
  boolean on;

  @Option(
      names = "--boot-time",
      paramLabel = "TIME",
      description = "From a host's order to its first container. Default: 2m.")
  @Nullable String bootTime;

  @Option(
      names = "--idle-timeout",
      paramLabel = "TIME",
      description = "How long a host is kept without a container. Default: 5m.")
  @Nullable String idleTimeout;

  @Option(
      names = LEAST_HOSTS,
      paramLabel = "N",
      description = "How many hosts are there from the start, and stay. Default: 0.")
  @Nullable Integer leastHosts;

  /** Returns a site as these options would have it. */
  Site applyTo(Site site, List<String> notes) {
    if (!on) {
      if (bootTime != null || idleTimeout != null || leastHosts != null) {
        throw bad("--boot-time, --idle-timeout and " + LEAST_HOSTS + " need --autoscale");
      }
      return site;
    }
    int least = leastHosts == null ? 0 : leastHosts;
    if (least < 0 || least > site.hosts()) {
      throw bad(
          "%s is %d; allowed: 0 to the %d of --nodes".formatted(LEAST_HOSTS, least, site.hosts()));
    }
    if (site.hosts() < site.nodes().size()) {
      notes.add("NodeManagers that share a host come and go with it, and count as one node");
    }
    return site.withAutoscaling(
        new Autoscaling(
            time("--boot-time", bootTime, "2m"), time("--idle-timeout", idleTimeout, "5m"), least));
  }

  private Duration time(String option, @Nullable String given, String usual) {
    return TimeOption.read(command, option, given == null ? usual : given, Duration.ZERO);
  }

  private ParameterException bad(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
