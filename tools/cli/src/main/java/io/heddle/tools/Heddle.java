package io.heddle.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heddle.tools.autoscale.AutoscaleCommand;
import io.heddle.tools.check.CheckCommand;
import io.heddle.tools.check.ConfigureCommand;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.demo.DemoCommand;
import io.heddle.tools.remote.RmOptions;
import io.heddle.tools.selftest.SelfTestCommand;
import io.heddle.tools.simulate.AdviseCommand;
import io.heddle.tools.simulate.ReplayCommand;
import io.heddle.tools.simulate.SimulateCommand;
import io.heddle.tools.usage.UsageCommand;
import io.heddle.tools.why.WhyCommand;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.ServiceLoader;
import org.apache.hadoop.util.VersionInfo;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point that {@code bin/heddle} starts. */
@Command(
    name = "heddle",
    description = "Tries, checks and measures Heddle's plugins for Hadoop YARN.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Heddle.Version.class,
    subcommands = {
      DemoCommand.class,
      SelfTestCommand.class,
      ConfigureCommand.class,
      CheckCommand.class,
      WhyCommand.class,
      UsageCommand.class,
      AutoscaleCommand.class,
      SimulateCommand.class,
      ReplayCommand.class,
      AdviseCommand.class,
    })
public final class Heddle {
  /** The launcher acts on this option, since it decides the classpath. */
  @Option(
      names = "--hadoop",
      paramLabel = "VERSION",
      scope = ScopeType.INHERIT,
      description = "Hadoop version to run: 3.3.3 to 3.3.6, 3.4.0 to 3.4.3 (default) or 3.5.0.")
  String hadoop = "";

  /** The launcher acts on this one too. */
  @Option(
      names = "--hadoop-home",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "Run on the jars of the Hadoop that is installed in this folder.")
  String hadoopHome = "";

  private Heddle() {}

  public static void main(String[] args) {
    // Only a command that asks the operator's own ResourceManager may look real names up.
    if (Arrays.stream(args).noneMatch(argument -> argument.matches(RmOptions.RM + "(=.*)?"))) {
      Loopback.install();
    }
    // Under cron or systemd the locale is often ASCII, which would spoil names in a CSV.
    PrintWriter out = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);
    int exitCode = commandLine().setOut(out).execute(args);
    out.flush();
    System.exit(exitCode);
  }

  /** The command tree. An exception from a command becomes one line and exit code 1. */
  public static CommandLine commandLine() {
    CommandLine heddle = new CommandLine(new Heddle());
    ServiceLoader.load(ExtraCommand.class).forEach(heddle::addSubcommand);
    return heddle
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              LoggerFactory.getLogger(Heddle.class).error("The command failed", failure);
              String message = failure.getMessage();
              command.getErr().println("heddle: " + (message == null ? failure : message));
              return 1;
            });
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String heddle = Heddle.class.getPackage().getImplementationVersion();
      return new String[] {"Heddle " + heddle + " on Hadoop " + VersionInfo.getVersion()};
    }
  }
}
