package io.heddle.examples;

import io.heddle.am.AllocationException;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupListener;
import io.heddle.am.GroupSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a shell command on a chief and on workers, all or none: {@code ExampleTraining WORKERS
 * COMMAND...}.
 *
 * <p>Each process finds its place in {@code RANK}, {@code WORLD_SIZE} and {@code MASTER_ADDR}; the
 * chief has rank 0. If one is lost, all are stopped and start again, with a higher {@code RUN}.
 */
public final class ExampleTraining {
  private static final Logger LOG = LoggerFactory.getLogger(ExampleTraining.class);
  private static final int RUNS = 3;

  private final MasterClients clients;
  private final List<GroupSpec> specs;
  private final String command;

  private ExampleTraining(MasterClients clients, int workers, String command) {
    this.clients = clients;
    this.command = command;
    this.specs =
        Arrays.asList(
            GroupSpec.builder("chief", 1, Resource.newInstance(128, 1)).replaceLost(false).build(),
            GroupSpec.builder("workers", workers, Resource.newInstance(256, 1))
                .maxPerHost(1)
                .replaceLost(false)
                .build());
  }

  public static void main(String[] args) throws Exception {
    if (args.length < 2 || !args[0].matches("[0-9]{1,5}")) {
      throw new IllegalArgumentException("usage: ExampleTraining WORKERS COMMAND...");
    }
    String command = String.join(" ", Arrays.asList(args).subList(1, args.length));
    try (MasterClients clients = new MasterClients()) {
      // An earlier attempt's processes cannot join a new run.
      clients.allocator.releaseUnadopted();
      ExampleTraining job = new ExampleTraining(clients, Integer.parseInt(args[0]), command);
      try {
        for (int run = 1; run <= RUNS; run++) {
          if (job.run(run)) {
            clients.unregister(FinalApplicationStatus.SUCCEEDED, "");
            return;
          }
        }
        clients.unregister(FinalApplicationStatus.FAILED, RUNS + " runs each lost a process");
      } catch (AllocationException e) {
        clients.unregister(FinalApplicationStatus.FAILED, e.status().toString());
      }
    }
  }

  /** Returns whether every process exited with 0. */
  private boolean run(int run)
      throws AllocationException, IOException, YarnException, InterruptedException {
    Tally tally = new Tally();
    List<ContainerGroup> gang = clients.allocator.requestTogether(specs, tally);

    List<Container> ranks = new ArrayList<>();
    for (ContainerGroup group : gang) {
      clients.heartbeatUntil(group.ready()::isDone);
      ranks.addAll(group.await());
    }
    Map<String, String> environment = new HashMap<>();
    environment.put("RUN", Integer.toString(run));
    environment.put("WORLD_SIZE", Integer.toString(ranks.size()));

    try {
      for (int rank = 0; rank < ranks.size() && !tally.lost; rank++) {
        environment.put("MASTER_ADDR", ranks.get(0).getNodeId().getHost());
        environment.put("RANK", Integer.toString(rank));
        clients.launch(ranks.get(rank), command, new HashMap<>(environment));
      }
    } catch (IOException | YarnException e) {
      LOG.warn("Run {} could not start", run, e);
      tally.lost = true;
    }
    clients.heartbeatUntil(() -> tally.lost || tally.finished.get() == ranks.size());
    // This frees the groups' names for the next run.
    for (ContainerGroup group : gang) {
      group.cancel();
      group.resize(0);
    }
    return !tally.lost;
  }

  /** Counts how one run's processes end. */
  private static final class Tally implements GroupListener {
    final AtomicInteger finished = new AtomicInteger();
    volatile boolean lost;

    /** A process needs the chief's address, so none is launched before all are here. */
    @Override
    public void onGranted(ContainerGroup group, Container container) {}

    @Override
    public void onFinished(ContainerGroup group, Container container, ContainerStatus status) {
      finished.incrementAndGet();
    }

    @Override
    public void onLost(ContainerGroup group, Container container, ContainerStatus status) {
      LOG.warn("Lost {} with exit status {}", container.getId(), status.getExitStatus());
      lost = true;
    }
  }
}
