package io.heddle.tools.bench.packing;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Outcome;
import io.heddle.tools.replay.Simulation;
import io.heddle.tools.report.Table;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.InputFiles;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Fills a cluster with the same random requests under each scheme, and compares what fitted. */
@Command(
    name = "packing",
    description = {
      "Fills an empty cluster with random requests under PackPolicy, best fit and stock YARN.",
      "Requests are drawn until they ask for all the GPUs (all the vcores, if there are no GPUs)."
          + " Each is placed for good or refused. With no files, it runs made-up clusters."
    })
public final class PackingBench implements Callable<Integer> {
  private static final int MOST_SEEDS = 100;

  private static final Scheme PACK_ON_STOCK =
      new Scheme("pack-on-stock", "PackPolicy under the stock scheduler", Scheme.PACK.settings())
          .with(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName())
          .with(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, "true");

  private static final List<Scheme> SCHEMES =
      List.of(
          Scheme.STOCK,
          Scheme.STOCK_MULTI_NODE,
          Scheme.SPREAD,
          BestFit.SCHEME,
          PACK_ON_STOCK,
          Scheme.PACK);

  @Parameters(
      paramLabel = "FILE",
      description = "A CSV file of nodes, then one or more of requests, as for heddle simulate.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "How many sequences to draw for each case (default: ${DEFAULT-VALUE}).")
  private int seeds = 2;

  @Option(
      names = "--schemes",
      split = ",",
      paramLabel = "NAME",
      description =
          "Some of stock, stock-multi-node, spread, best-fit, pack-on-stock and pack (default: all).")
  private List<String> schemeNames = new ArrayList<>();

  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  private CommandSpec spec;

  @Override
  public Integer call() throws BadInputException {
    if (seeds < 1 || seeds > MOST_SEEDS) {
      throw usage("--seeds must be from 1 to " + MOST_SEEDS + ", not " + seeds);
    }
    List<Scheme> schemes =
        schemeNames.isEmpty() ? SCHEMES : schemeNames.stream().map(this::scheme).toList();
    PrintWriter out = spec.commandLine().getOut();
    for (Scenario scenario : scenarios()) {
      List<Workload> workloads = LongStream.rangeClosed(1, seeds).mapToObj(scenario::draw).toList();
      out.printf(
          "%s: %,d nodes, %d sequence(s) of about %,d requests%n",
          scenario.name(), scenario.nodes().size(), seeds, workloads.get(0).requests().size());
      out.flush();
      out.println(compare(schemes, workloads, scenario.measured()));
      out.flush();
    }
    return 0;
  }

  private Table compare(List<Scheme> schemes, List<Workload> workloads, String type) {
    Table table =
        new Table(
            "Scheme",
            (type.equals(Size.GPU) ? "GPUs" : "Vcores") + " allocated (mean)",
            "At first refusal (worst)",
            "Hosts at half demand (mean)");
    for (Scheme scheme : schemes) {
      // Under the stock scheduler, a thousand nodes take half a minute per sequence.
      spec.commandLine().getErr().println("  running " + scheme.name());
      spec.commandLine().getErr().flush();
      List<Packing> runs =
          workloads.stream().map(work -> Packing.of(work, run(work, scheme), type)).toList();
      table.row(
          scheme.name(),
          percent(runs.stream().mapToDouble(Packing::allocated).average().orElseThrow()),
          percent(runs.stream().mapToDouble(Packing::atFirstRefusal).min().orElseThrow()),
          Math.round(runs.stream().mapToInt(Packing::hostsAtHalfDemand).average().orElseThrow()));
    }
    return table;
  }

  private static Outcome run(Workload workload, Scheme scheme) {
    return scheme.equals(BestFit.SCHEME)
        ? BestFit.run(workload)
        : Simulation.run(workload, scheme, done -> {});
  }

  private List<Scenario> scenarios() throws BadInputException {
    if (files.isEmpty()) {
      return SyntheticScenarios.all();
    }
    if (files.size() == 1) {
      throw usage("the file of nodes must be followed by at least one file of requests");
    }
    Consumer<String> notes = spec.commandLine().getErr()::println;
    List<Node> nodes = InputFiles.nodes(files.get(0), notes);
    List<Scenario> scenarios = new ArrayList<>();
    for (Path file : files.subList(1, files.size())) {
      String name = String.valueOf(file.getFileName()).replaceAll("\\p{Cc}", "?");
      scenarios.add(new Scenario(name, nodes, InputFiles.requests(file, notes)));
    }
    return scenarios;
  }

  private Scheme scheme(String name) {
    List<String> names = SCHEMES.stream().map(Scheme::name).toList();
    if (!names.contains(name)) {
      throw usage("--schemes takes " + String.join(", ", names) + ", not '" + name + "'");
    }
    return SCHEMES.get(names.indexOf(name));
  }

  private ParameterException usage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.2f%%", 100 * share);
  }
}
