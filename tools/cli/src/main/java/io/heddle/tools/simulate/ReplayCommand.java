package io.heddle.tools.simulate;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.FewestNodes;
import io.heddle.tools.replay.Order;
import io.heddle.tools.replay.Replay;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.Tradeoff;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.ReplayReport;
import io.heddle.tools.report.Savings;
import io.heddle.tools.report.SavingsJson;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.InputFiles;
import io.heddle.tools.workload.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle replay}. */
@Command(
    name = "replay",
    sortOptions = false,
    description =
        "Runs your cluster's history under stock and each policy, and gives job times, host-hours and the bill.")
public final class ReplayCommand implements Callable<Integer> {
  @Spec CommandSpec command = CommandSpec.create();

  @Mixin ReplayInputs inputs = new ReplayInputs();

  @Option(
      names = "--conf",
      paramLabel = "DIR",
      description =
          "Take queues, limits, policies and rules from this folder's XML files. What cannot be"
              + " modelled is named.")
  @Nullable Path confFolder;

  @Option(
      names = "--fewest-nodes",
      description = "Also find the smallest cluster on which waits are no longer than stock's.")
  boolean fewestNodes;

  @Option(
      names = Unmodelled.OPTION,
      description =
          "Leave out what --conf would be refused for: rules on attributes, and lending where the"
              + " history has no measured use.")
  boolean skipUnmodelled;

  @Mixin SchemeOptions schemeOptions = SchemeOptions.ofReplay();

  @Mixin AutoscaleOptions autoscale = new AutoscaleOptions();

  @Override
  public Integer call() throws IOException {
    List<String> notes = new ArrayList<>();
    List<Node> nodes = InputFiles.nodes(inputs.nodesFile, notes::add);
    History history = inputs.history(notes);
    Site site =
        confFolder == null
            ? Site.withEqualQueues(nodes, history.queues())
            : inputs.site(nodes, confFolder, history, notes);
    inputs.requireRoom(history, site);
    List<Scheme> schemes = schemeOptions.schemes(site.capacity().types());
    Map<String, String> changes = schemeOptions.ofScheduler();
    Optional<Order> order = schemeOptions.order();
    requireAgreement(schemes, changes);
    site = autoscale.applyTo(site.with(changes), notes);
    if (site.lends()) {
      changes.putAll(borrowers(site, history, changes, notes));
    }
    site =
        Unmodelled.without(site.with(changes), history, skipUnmodelled ? null : confFolder, notes);
    inputs.requireWritable(history, confFolder);
    if (order.isPresent()) {
      site = order.get().imposeOn(site, history);
    }
    if (order.equals(Optional.of(Order.LEAST_WORK))) {
      changes.put(Order.RULE_OF_ROOT, order.get().toString());
      noteOrderOfStock(schemes, notes);
    }
    SimulateCommand.print(notes, command.commandLine().getErr());

    Savings savings = replay(history, site, schemes);

    inputs.deliver(
        new ReplayReport(savings, changes),
        () -> SavingsJson.of(savings, notes),
        confFolder,
        Stream.concat(schemeOptions.describe().stream(), notes.stream()).toList());
    return 0;
  }

  private void requireAgreement(List<Scheme> schemes, Map<String, String> changes) {
    if (fewestNodes && schemes.stream().map(Scheme::usesHeddleScheduler).distinct().count() < 2) {
      throw bad("--fewest-nodes needs a stock scheme and one of Heddle's");
    }
    if (fewestNodes && autoscale.on) {
      throw bad("--fewest-nodes is for a cluster of fixed size; leave it out, or --autoscale");
    }
    if (!autoscale.on && changes.keySet().stream().anyMatch(key -> key.contains(".autoscale."))) {
      throw bad("--set autoscale.* needs --autoscale");
    }
  }

  /** Returns the rule that lets every queue borrow, where --set lends and nobody would borrow. */
  private Map<String, String> borrowers(
      Site site, History history, Map<String, String> changes, List<String> notes) {
    String rule = "heddle.use-lent-room";
    if (!changes.containsKey(Unmodelled.LENDING)) {
      return Map.of();
    }
    if (!history.hasUse()) {
      throw bad(
          "--set lending.enabled=true needs a history with measured use, and this one has none");
    }
    if (Stream.concat(
            site.settings().keySet().stream(),
            history.jobs().stream().flatMap(job -> job.owner().tags().stream()))
        .anyMatch(key -> key.contains(rule))) {
      return Map.of();
    }
    notes.add("no queue or job says whether it may run in lent room, so all may");
    return Map.of(CapacitySchedulerConfiguration.PREFIX + "root." + rule, "true");
  }

  private static void noteOrderOfStock(List<Scheme> schemes, List<String> notes) {
    if (schemes.stream().noneMatch(Scheme::usesHeddleScheduler)) {
      notes.add("order=least-work is for Heddle's schemes only; add spread or pack to --schemes");
    } else if (!schemes.stream().allMatch(Scheme::usesHeddleScheduler)) {
      notes.add("stock's schemes keep their queues' own order; their best is mostly order=fair");
    }
  }

  private ParameterException bad(String message) {
    return new ParameterException(command.commandLine(), message);
  }

  private Savings replay(History history, Site site, List<Scheme> schemes)
      throws BadInputException {
    List<Usage> usages = new ArrayList<>();
    for (Scheme scheme : schemes) {
      String run = "%s (%d of %d)".formatted(scheme.name(), usages.size() + 1, schemes.size());
      usages.add(new Usage(Replay.run(history, site, scheme, begin(run, history)), site));
    }
    Savings savings = new Savings(history, site, usages);
    if (fewestNodes) {
      Usage ours = savings.heddle().orElseThrow();
      String name = ours.schedule().scheme().name();
      savings.setFewest(
          FewestNodes.search(
              history,
              site,
              ours,
              savings.stock().orElseThrow().schedule().waits(),
              hosts -> begin(name + " on " + hosts + " of the hosts", history)));
    }
    if (autoscale.on && inputs.reportFile != null && savings.heddle().isPresent()) {
      Tradeoff tradeoff = new Tradeoff(history, run -> begin(run, history));
      if (savings.tunedStock().isPresent()) {
        tradeoff.varyMostHosts(savings.tunedStock().get(), site);
      }
      tradeoff.varyHorizon(savings.heddle().get(), site);
      savings.setTradeoff(tradeoff);
    }
    return savings;
  }

  private IntConsumer begin(String run, History history) {
    return new Progress(command.commandLine().getErr())
        .begin("Running " + run, history.containers(), "containers");
  }
}
