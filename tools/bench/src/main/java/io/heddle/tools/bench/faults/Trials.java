package io.heddle.tools.bench.faults;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.jobs.Service;
import io.heddle.tools.jobs.Service.Running;
import io.heddle.tools.jobs.TezWordCount;
import io.heddle.tools.jobs.WordCount;
import io.heddle.tools.report.Progress;
import io.heddle.tools.report.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Runs each fault under new jobs, and keeps the tally. */
final class Trials {
  /** Makes a fault happen, and returns once the daemons are back. */
  interface Cause {
    void cause(Service service, List<Running> containers) throws Exception;
  }

  final Table tally = new Table("Fault", "Containers kept", "Lists agree after", "Caps", "Jobs");
  private final Random random;
  private final Progress progress;
  private final @Nullable Path tezJars;
  private int survived;

  Trials(Random random, Progress progress, @Nullable Path tezJars) {
    this.random = random;
    this.progress = progress;
    this.tezJars = tezJars;
  }

  int survived() {
    return survived;
  }

  /** Returns whether all promises were kept. If not, what still runs would spoil another trial. */
  boolean survives(LocalCluster cluster, Fault fault, Cause cause) throws Exception {
    progress.accept(fault.description);
    try (TezWordCount tez =
        tezJars != null && fault.hasTezJob() ? new TezWordCount(cluster, tezJars) : null) {
      tally.row(trial(cluster, fault, cause, tez));
      survived++;
      return true;
    } catch (ClusterException e) {
      cluster.keepFiles();
      progress.accept("Failed: " + e.getMessage());
      tally.row(fault.description, "", "", "", "FAILED; the logs are in " + cluster.folder());
      return false;
    }
  }

  /** Throws if a promise is broken. */
  private Object[] trial(LocalCluster cluster, Fault fault, Cause cause, @Nullable TezWordCount tez)
      throws Exception {
    String host = Loopback.name(1 + random.nextInt(cluster.nodes().size()));
    Service service = Service.submit(cluster, host);
    WordCount words = fault.strikesDaemons() ? WordCount.submit(cluster, 1) : null;
    List<Running> before = service.awaitAgreement();
    if (words != null) {
      awaitFirstTask(words.app());
    }
    if (tez != null) {
      awaitFirstTask(tez.app());
    }
    Thread.sleep(random.nextInt(2000));
    // This loss has to be made good while the fault lasts.
    List<Running> tasks = before.stream().filter(Running::opportunistic).toList();
    Running victim = tasks.get(random.nextInt(tasks.size()));
    service.kill(victim);

    long start = System.nanoTime();
    cause.cause(service, before);
    List<Running> after = service.awaitAgreement();
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();

    for (Running container : before) {
      boolean doomed =
          container.equals(victim)
              || !container.node().isStarted()
              || (fault.killsMaster() && LocalApp.isMaster(container.id()));
      if (!doomed && !after.contains(container)) {
        throw new ClusterException(container.id() + " should have survived");
      }
    }
    if (words != null) {
      words.awaitAndCheck();
    }
    if (tez != null) {
      tez.awaitAndCheck();
    }
    service.finish();
    if (!service.hostsOverCap().isEmpty()) {
      throw new ClusterException("Two servers ran on " + service.hostsOverCap());
    }
    long kept = before.stream().filter(after::contains).count();
    return new Object[] {
      fault.description, kept + " of " + (before.size() - 1), seconds + " s", "held", "finished"
    };
  }

  private static void awaitFirstTask(LocalApp app) {
    app.cluster().await("a task of " + app.id(), () -> app.ranOn().size() > 1 || app.hasEnded());
  }
}
