package io.heddle.tools.autoscale;

import io.heddle.tools.autoscale.Loop.Choices;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.remote.RmClient;
import io.heddle.tools.remote.RmOptions;
import io.heddle.tools.report.Terminal;
import io.heddle.tools.report.TimeOption;
import io.heddle.tools.scaling.Scaler;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle autoscale}. It runs until its process ends, or its thread is interrupted. */
@Command(
    name = "autoscale",
    sortOptions = false,
    description = "Adds and removes hosts as the scheduler advises, with two commands of yours.")
public final class AutoscaleCommand implements Callable<Integer> {
  private static final int MOST_HOSTS = 10_000;
  private static final int LONGEST_LINE = 4000;
  private static final long SOON_MILLIS = 2000;
  private static final long POLL_MILLIS = 100;

  /** A minute's worth: a busy ResourceManager may give the same advice again for nearly so long. */
  private static final long LOOKS_IF_ONCE = 60_000 / SOON_MILLIS;

  @Spec CommandSpec command = CommandSpec.create();

  @Mixin RmOptions rm = new RmOptions();

  @Option(
      names = "--add",
      required = true,
      paramLabel = "COMMAND",
      description =
          "Starts hosts. It gets a name for each as an argument, and their kind in HEDDLE_SIZE,"
              + " HEDDLE_PARTITION, HEDDLE_ATTRIBUTES and HEDDLE_RACK. No shell runs it.")
  String add = "";

  @Option(
      names = "--remove",
      required = true,
      paramLabel = "COMMAND",
      description = "Ends the hosts that its arguments name. It must succeed for one that is gone.")
  String remove = "";

  @Option(
      names = "--min-hosts",
      paramLabel = "N",
      description = "Keep so many hosts in use. Default: 0.")
  int least;

  @Option(
      names = "--max-hosts",
      paramLabel = "N",
      description = "Order none beyond so many in the whole cluster. Default: 100.")
  int most = 100;

  @Option(
      names = "--keep",
      paramLabel = "REGEX",
      description = "Never remove a host whose name matches. Repeatable.")
  List<Pattern> keep = new ArrayList<>();

  @Option(
      names = "--namenode",
      paramLabel = "URL",
      description =
          "The web address of a NameNode, whose DataNodes' hosts are never removed; or none."
              + " Repeatable. Default: those in the ResourceManager's settings.")
  List<String> nameNodes = new ArrayList<>();

  @Option(
      names = "--names",
      paramLabel = "PATTERN",
      description = "The names of new hosts, numbered from 1 to --max-hosts. Default: heddle-%%d.")
  String names = "heddle-%d";

  @Option(
      names = "--idle-timeout",
      paramLabel = "TIME",
      description = "How long a spare host is kept. Default: 5m.")
  String idleTimeout = "5m";

  @Option(
      names = "--boot-timeout",
      paramLabel = "TIME",
      description = "A host that has not joined so long after its order is removed. Default: 15m.")
  String bootTimeout = "15m";

  @Option(
      names = "--command-timeout",
      paramLabel = "TIME",
      description = "A command that runs for longer is killed. Default: 10m.")
  String commandTimeout = "10m";

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "Between two looks at the cluster. Default: 10s.")
  String interval = Scaler.INTERVAL.toSeconds() + "s";

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description = "Where open orders are kept. Default: a file in ~/.local/state/heddle.")
  @Nullable Path stateFile;

  @Option(names = "--dry-run", description = "Print what would be done, and change nothing.")
  boolean dryRun;

  @Option(names = "--once", description = "Take the steps that are due now, and exit.")
  boolean once;

  private String trouble = "";

  @Override
  public Integer call() throws IOException {
    Choices choices = choices();
    long pause = time("--interval", interval, Duration.ofMillis(POLL_MILLIS)).toMillis();
    RmClient client = rm.client();
    StateFile file =
        stateFile == null
            ? StateFile.in(stateFolder(), client.address())
            : new StateFile(stateFile);
    try {
      if (dryRun) {
        watch(choices, client, file, pause);
        return 0;
      }
      Closeable lock = file.lock();
      try (lock) {
        return run(choices, client, file, pause);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return 0;
    }
  }

  private int run(Choices choices, RmClient client, StateFile file, long pause)
      throws IOException, InterruptedException {
    State state = file.read();
    // Only a cluster that has answered before is worth waiting for.
    boolean familiar = state.addresses.contains(client.address().toString());
    if (!familiar && !state.addresses.isEmpty()) {
      throw new ClusterException(
          file
              + " is the state for "
              + String.join(" and ", state.addresses)
              + "; give that as --rm, or another --state");
    }
    RemoteCluster cluster = new RemoteCluster(client, state.addresses, dataNodes());
    if (!familiar) {
      cluster.requireAccess();
    }
    Loop loop = new Loop(choices, cluster, state, () -> file.save(state), this::log);
    log(
        "keeping %d to %d hosts at %s, with the state in %s"
            .formatted(least, most, client.address(), file));
    if (once) {
      for (int looks = 1; loop.look(now()) && looks < LOOKS_IF_ONCE; looks++) {
        Thread.sleep(SOON_MILLIS);
      }
      while (loop.pollCommands(now())) {
        Thread.sleep(POLL_MILLIS);
      }
      return loop.hasCommandFailed() ? 1 : 0;
    }
    while (true) {
      Thread.sleep(surviving(() -> loop.look(now())) ? Math.min(pause, SOON_MILLIS) : pause);
    }
  }

  /** Each look starts from the real loop's state, and its steps are printed if they are new. */
  private void watch(Choices choices, RmClient client, StateFile file, long pause)
      throws IOException, InterruptedException {
    Cluster cluster = new DryRun(new RemoteCluster(client, file.read().addresses, dataNodes()));
    List<String> printed = List.of();
    for (int looks = 0; !once || (printed.isEmpty() && looks < LOOKS_IF_ONCE); looks++) {
      Thread.sleep(looks == 0 ? 0 : once ? SOON_MILLIS : pause);
      List<String> steps = new ArrayList<>();
      Loop loop = new Loop(choices, cluster, file.read(), () -> {}, steps::add);
      boolean unfinished = printed.isEmpty() ? loop.look(now()) : surviving(() -> loop.look(now()));
      if (steps.isEmpty() && !unfinished && trouble.isEmpty()) {
        steps.add("nothing to do");
      }
      if (!steps.isEmpty() && !steps.equals(printed)) {
        steps.forEach(step -> log("dry run: " + step));
        printed = steps;
      }
    }
  }

  /** A look that fails is logged, unless the last one failed alike, and counts as finished. */
  private boolean surviving(Supplier<Boolean> look) {
    try {
      boolean unfinished = look.get();
      if (!trouble.isEmpty()) {
        log("working again");
      }
      trouble = "";
      return unfinished;
    } catch (ClusterException e) {
      if (!trouble.equals(e.getMessage())) {
        trouble = String.valueOf(e.getMessage());
        log(trouble + "; will keep trying");
      }
      return false;
    }
  }

  private Choices choices() {
    if (least < 0 || least > most || most < 1 || most > MOST_HOSTS) {
      throw bad(
          "--min-hosts is %d and --max-hosts %d; the first may be 0 up to the second, and that 1 to %d"
              .formatted(least, most, MOST_HOSTS));
    }
    Duration timeout = time("--command-timeout", commandTimeout, Duration.ofSeconds(1));
    Program adding = read("--add", () -> Executable.parse(add, timeout));
    Program removing = read("--remove", () -> Executable.parse(remove, timeout));
    return new Choices(
        new Scaler(least, most, time("--idle-timeout", idleTimeout, Duration.ZERO)),
        read("--names", () -> new HostNames(names, most)),
        time("--boot-timeout", bootTimeout, Duration.ofSeconds(1)),
        host -> keep.stream().anyMatch(pattern -> HostNames.isNamed(host, pattern)),
        dryRun ? DryRun.NOTHING : adding,
        dryRun ? DryRun.NOTHING : removing);
  }

  private DataNodes dataNodes() {
    return new DataNodes(
        nameNodes.isEmpty()
            ? null
            : nameNodes.stream()
                .filter(one -> !one.equalsIgnoreCase("none"))
                .map(this::webAddress)
                .toList());
  }

  private URI webAddress(String given) {
    if (!given.matches("https?://[\\w.-]+(:\\d{1,5})?/?")) {
      throw bad(
          "--namenode is '" + given + "'; give a web address such as http://nn1:9870, or none");
    }
    return URI.create(given).resolve("/");
  }

  private <T> T read(String option, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw bad(option + " " + e.getMessage());
    }
  }

  private Duration time(String option, String given, Duration shortest) {
    return TimeOption.read(command, option, given, shortest);
  }

  private static Path stateFolder() {
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return Path.of(
        System.getenv().getOrDefault("XDG_STATE_HOME", home + "/.local/state"), "heddle");
  }

  private static long now() {
    return System.currentTimeMillis();
  }

  private void log(String text) {
    PrintWriter out = command.commandLine().getOut();
    out.println(
        Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + Terminal.line(text, LONGEST_LINE));
    out.flush();
  }

  private ParameterException bad(String message) {
    return new ParameterException(command.commandLine(), Terminal.line(message));
  }
}
