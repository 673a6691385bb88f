package io.heddle.tools.bench.allocator;

import io.heddle.tools.bench.shared.SchemeConverter;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Resource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench allocator}. */
@Command(
    name = "allocator",
    showDefaultValues = true,
    description = "Gets containers at one per host, with the allocator and by Alluxio's method.")
public final class AllocatorBench implements Callable<Integer> {
  static final Resource HOST = Resource.newInstance(32_768, 32);

  private static final int MAX_COUNT = 5000;
  private static final int MAX_PEER_SECONDS = 600;
  private static final int SAME_CALL_COUNT = 100;
  private static final int FREE_RUNNING_PEER_COUNT = 100;
  private static final Duration LIMIT = Duration.ofMinutes(2);

  /** The benchmark's tables. */
  enum Part {
    STEPS,
    FREE,
    GROWTH,
    GANGS
  }

  @SuppressWarnings("NullAway.Init") // picocli sets it
  @Spec
  private CommandSpec command;

  @Option(names = "--containers", split = ",", description = "Sizes of the group.")
  private List<Integer> counts = List.of(10, 100, 500, 2000);

  @Option(
      names = "--modes",
      converter = Modes.class,
      split = ",",
      description = "Schedulers: the Capacity Scheduler's four modes, Fair and HeddleScheduler.")
  private List<Scheme> modes = Scheme.SCHEDULERS;

  static final class Modes extends SchemeConverter {
    Modes() {
      super(Scheme.SCHEDULERS);
    }
  }

  @Option(
      names = "--parts",
      split = ",",
      description = "Heartbeats in step, the free-running client, an offer's growth, and gangs.")
  private List<Part> parts = List.of(Part.values());

  @Option(
      names = "--peer-seconds",
      description = "When to stop a run of Alluxio's method; 0 leaves it out.")
  private int peerSeconds = 10;

  @Option(names = "--seed", description = "Decides the gangs' sizes.")
  private long seed = 1;

  private final Table steps =
      new Table("scheduler", "containers", "hosts", "full", "Heddle", "time", "Alluxio", "time");
  private final Table free =
      new Table("scheduler", "containers", "Heddle", "rounds", "time", "Alluxio", "time");
  private final List<String> misses = new ArrayList<>();

  @Override
  public Integer call() {
    if (counts.stream().anyMatch(count -> count < 1 || count > MAX_COUNT)) {
      throw new ParameterException(
          command.commandLine(), "--containers must be from 1 to " + MAX_COUNT + ", not " + counts);
    }
    if (peerSeconds < 0 || peerSeconds > MAX_PEER_SECONDS) {
      throw new ParameterException(
          command.commandLine(),
          "--peer-seconds must be from 0 to " + MAX_PEER_SECONDS + ", not " + peerSeconds);
    }
    PrintWriter out = command.commandLine().getOut();
    if (parts.contains(Part.STEPS) || parts.contains(Part.FREE)) {
      modes.forEach(this::measure);
    }
    if (parts.contains(Part.STEPS)) {
      out.println("In step with the nodes: master's heartbeats / containers released");
      out.println(steps);
    }
    if (parts.contains(Part.FREE)) {
      out.printf(
          "Free-running, master every %d ms, nodes every %d ms, 40%% of hosts full%n",
          Trial.MASTER_INTERVAL_MILLIS, Trial.NODE_INTERVAL_MILLIS);
      out.println(free);
    }
    if (parts.contains(Part.GROWTH) && !Growth.run(out)) {
      misses.add("the cost of an offer grows faster than its room");
    }
    if (parts.contains(Part.GANGS)) {
      measureGangs(out);
    }
    misses.forEach(miss -> out.println("Target missed: " + miss));
    if (misses.isEmpty()) {
      out.println("All targets met.");
    }
    out.flush();
    return misses.isEmpty() ? 0 : 1;
  }

  private void measureGangs(PrintWriter out) {
    Table table =
        new Table("scheduler", "gangs run", "heartbeats", "working", "held idle", "released");
    for (Scheme mode : modes) {
      Gangs.Result result = Gangs.run(mode, seed);
      String idle = "%.1f%%".formatted(100 * result.idle());
      table.row(
          mode,
          result.ran(),
          result.beats(),
          "%.1f%%".formatted(100 * result.working()),
          idle,
          result.released());
      if (result.ran() < Gangs.GANGS || result.idle() >= Gangs.TARGET) {
        misses.add("%s: %d gangs ran, with %s held idle".formatted(mode, result.ran(), idle));
      }
    }
    out.printf(
        "%d gangs of %d applications on %d hosts, each running for %d heartbeats: host time%n",
        Gangs.GANGS, Gangs.APPLICATIONS, Gangs.HOSTS, Gangs.RUN_BEATS);
    out.println(table);
  }

  /** A cluster in which just enough hosts have room. */
  private record Case(int count, int fullHosts) {
    int hosts() {
      return count + fullHosts;
    }
  }

  private void measure(Scheme mode) {
    List<Case> cases = new ArrayList<>();
    for (int count : counts) {
      cases.add(new Case(count, 0));
      cases.add(new Case(count, (2 * count + 2) / 3));
    }
    cases.sort(Comparator.comparingInt(Case::hosts));
    try (SimCluster cluster = SimCluster.builder(mode).start()) {
      for (Case each : cases) {
        cluster.addNodes(each.hosts() - cluster.nodes().size(), HOST);
        if (mode.sortsOnATimer()) {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2L * Scheme.QUICK_SORTING_MILLIS));
        }
        if (each.fullHosts() == 0) {
          measure(cluster, mode, each);
        } else {
          Filler filler = new Filler(cluster, scattered(cluster.nodes(), each.fullHosts()), HOST);
          measure(cluster, mode, each);
          filler.close();
        }
      }
    }
  }

  private static List<SimNode> scattered(List<SimNode> nodes, int count) {
    return IntStream.range(0, count).mapToObj(i -> nodes.get(i * nodes.size() / count)).toList();
  }

  private void measure(SimCluster cluster, Scheme mode, Case each) {
    int count = each.count();
    Trial heddle = new Trial(cluster, mode, count, true, LIMIT);
    Trial peer = new Trial(cluster, mode, count, false, Duration.ofSeconds(peerSeconds));
    String name = "%s, %,d containers on %,d hosts".formatted(mode, count, each.hosts());
    if (parts.contains(Part.STEPS)) {
      TrialResult ours = heddle.inStep();
      Optional<TrialResult> theirs =
          peerSeconds > 0 ? Optional.of(peer.inStep()) : Optional.empty();
      steps.row(
          mode,
          "%,d".formatted(count),
          "%,d".formatted(each.hosts()),
          each.fullHosts() == 0 ? "0%" : "40%",
          ours.brief(),
          ours.time(),
          theirs.map(TrialResult::brief).orElse(""),
          theirs.map(TrialResult::time).orElse(""));
      progress(name, ours, theirs);
      int target = mode.usesHeddleScheduler() && count <= SAME_CALL_COUNT ? 1 : 2;
      if (!ours.complete() || ours.heartbeats() > target || ours.released() > 0) {
        misses.add("%s: %s, not %d / 0".formatted(name, ours.brief(), target));
      }
    }
    if (parts.contains(Part.FREE) && each.fullHosts() > 0) {
      TrialResult ours = heddle.freeRunning();
      Optional<TrialResult> theirs =
          peerSeconds > 0 && count <= FREE_RUNNING_PEER_COUNT
              ? Optional.of(peer.freeRunning())
              : Optional.empty();
      free.row(
          mode,
          "%,d".formatted(count),
          ours.brief(),
          ours.rounds(),
          ours.time(),
          theirs.map(TrialResult::brief).orElse(""),
          theirs.map(TrialResult::time).orElse(""));
      progress(name + ", free-running", ours, theirs);
      if (!ours.complete()) {
        misses.add("%s, free-running: %s".formatted(name, ours.brief()));
      }
    }
  }

  private void progress(String name, TrialResult ours, Optional<TrialResult> theirs) {
    String peer = theirs.map(it -> "; Alluxio " + it.brief() + " in " + it.time()).orElse("");
    PrintWriter err = command.commandLine().getErr();
    err.printf("%s: Heddle %s in %s%s%n", name, ours.brief(), ours.time(), peer).flush();
  }
}
