package io.heddle.examples;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;

/**
 * Runs a shell command on a chief and on workers, all or none: {@code ExampleTraining
 * WORKERS|MIN:MAX COMMAND...}.
 *
 * <p>Each process finds its place in {@code RANK}, {@code WORLD_SIZE} and {@code MASTER_ADDR}; the
 * chief has rank 0. If one is lost, all are stopped and start again, with a higher {@code RUN}.
 *
 * <p>With a range the job is elastic: it starts with the minimum, and workers join as room appears,
 * up to {@code WORLD_SIZE}. A worker that is lost, or whose host drains, is replaced alone under
 * its rank. Only the chief's loss starts a new run.
 */
public final class ExampleTraining {
  private static final int RESTARTS = 2;

  private ExampleTraining() {}

  public static void main(String[] args) throws Exception {
    if (args.length < 2 || !Counts.isValid(args[0])) {
      throw new IllegalArgumentException("usage: ExampleTraining WORKERS|MIN:MAX COMMAND...");
    }
    Counts counts = new Counts(args[0]);
    GroupSpec.Builder chief =
        GroupSpec.builder("chief", 1, Resource.newInstance(128, 1))
            .restartTogether()
            .maxRestarts(RESTARTS);
    GroupSpec.Builder workers = counts.describe("workers", Resource.newInstance(256, 1));
    if (!counts.isRange()) {
      workers.restartTogether().maxRestarts(RESTARTS);
    }
    String command = String.join(" ", Arrays.asList(args).subList(1, args.length));
    try (MasterClients clients = new MasterClients()) {
      // An earlier attempt's processes cannot join a new run.
      clients.allocator.releaseUnadopted();
      Processes processes = new Processes(clients, command, counts);
      List<ContainerGroup> job =
          clients.allocator.requestTogether(
              Arrays.asList(chief.build(), workers.build()), processes);
      // Each process that exits with 0 lowers the number wanted.
      clients.heartbeatUntil(
          () -> processes.failure.isDone() || job.stream().allMatch(g -> g.status().wanted() == 0));
      if (processes.failure.isDone()) {
        clients.unregister(
            FinalApplicationStatus.FAILED, processes.failure.join().status().toString());
      } else {
        clients.unregister(FinalApplicationStatus.SUCCEEDED, "");
      }
    }
  }

  /** Tells each process its place. A run's first grant is its chief, whose spec comes first. */
  private static final class Processes extends CommandListener {
    private final Counts counts;
    private String chiefHost = "";
    private int run;

    Processes(MasterClients clients, String command, Counts counts) {
      super(clients, command);
      this.counts = counts;
    }

    @Override
    Map<String, String> environment(ContainerGroup group, Container container) {
      if (isChief(group)) {
        chiefHost = container.getNodeId().getHost();
        run++;
      }
      Map<String, String> environment = new HashMap<>();
      environment.put("RUN", Integer.toString(run));
      environment.put("RANK", Integer.toString(isChief(group) ? 0 : 1 + group.rankOf(container)));
      environment.put("WORLD_SIZE", Integer.toString(1 + counts.most));
      environment.put("MASTER_ADDR", chiefHost);
      return environment;
    }

    @Override
    public void onDraining(ContainerGroup group, Container container) {
      if (counts.isRange() && !isChief(group)) {
        group.replace(container.getId());
      }
    }

    private static boolean isChief(ContainerGroup group) {
      return group.name().equals("chief");
    }
  }
}
