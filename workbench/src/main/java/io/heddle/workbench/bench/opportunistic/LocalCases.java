package io.heddle.workbench.bench.opportunistic;

import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.local.LocalCluster;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/** Bursts and waves of real containers, on four real NodeManagers of 4 GB and 8 vcores. */
final class LocalCases {
  static final int BURST = 24;
  static final int SINGLES = 30;
  private static final int MAX_CALLS = 600;

  private final int waveTasks;
  private final int rounds;
  private final long heartbeatMillis;

  /** Kills are summed over the rounds, and the wave's time is their median. */
  record Result(int burstCalls, int singlesKilled, int waveKilled, double waveSeconds) {}

  LocalCases(int waveTasks, int rounds, long heartbeatMillis) {
    this.waveTasks = waveTasks;
    this.rounds = rounds;
    this.heartbeatMillis = heartbeatMillis;
  }

  Result run(Contender contender) throws InterruptedException {
    try (LocalCluster cluster =
        LocalCluster.builder().stock().setAll(contender.settings()).start()) {
      // Lets every node report and the stock allocators sort them.
      Thread.sleep(2500);
      RemoteMaster master = RemoteMaster.start(cluster, submission -> {});
      int burstCalls = burst(master);
      int singlesKilled = singles(master);
      int waveKilled = 0;
      double[] seconds = new double[rounds];
      for (int round = 0; round < rounds; round++) {
        // The last completions reach the stock allocators' sorted list of nodes.
        Thread.sleep(1200);
        long start = System.nanoTime();
        Tasks wave = new Tasks(master, 3 + round, "sleep 1");
        wave.add(waveTasks);
        wave.finish(heartbeatMillis);
        seconds[round] = (System.nanoTime() - start) / 1e9;
        waveKilled += wave.killed;
      }
      return new Result(burstCalls, singlesKilled, waveKilled, Percentiles.of(seconds, 50));
    }
  }

  private int burst(RemoteMaster master) throws InterruptedException {
    List<Container> granted = new ArrayList<>(master.allocate(Master.ask(1, 256, BURST)));
    int calls = 1;
    for (; granted.size() < BURST && calls < MAX_CALLS; calls++) {
      Thread.sleep(100);
      granted.addAll(master.allocate());
    }
    AllocateRequest release = Master.request();
    release.setReleaseList(granted.stream().map(Container::getId).toList());
    master.send(release);
    return calls;
  }

  private int singles(RemoteMaster master) throws InterruptedException {
    Tasks tasks = new Tasks(master, 2, "sleep 1");
    for (int i = 0; i < SINGLES; i++) {
      tasks.add(1);
      tasks.call();
    }
    tasks.finish(250);
    return tasks.killed;
  }

  /** Tasks of 1 GB, each asked for again if its container is killed. */
  private static final class Tasks {
    private final RemoteMaster master;
    private final int priority;
    private final String command;
    private final Set<ContainerId> launched = new HashSet<>();
    private int wanted;
    private int killed;

    Tasks(RemoteMaster master, int priority, String command) {
      this.master = master;
      this.priority = priority;
      this.command = command;
    }

    void add(int count) {
      wanted += count;
    }

    void call() {
      AllocateResponse response =
          master.send(
              wanted > 0 ? Master.request(Master.ask(priority, 1024, wanted)) : Master.request());
      for (Container container : response.getAllocatedContainers()) {
        wanted--;
        launched.add(container.getId());
        master.launch(container, command);
      }
      for (ContainerStatus ended : response.getCompletedContainersStatuses()) {
        if (launched.remove(ended.getContainerId())
            && ended.getExitStatus() != ContainerExitStatus.SUCCESS) {
          killed++;
          wanted++;
        }
      }
    }

    /** Calls at the AM's pace while tasks want containers, then quickly, to see the end sharply. */
    void finish(long heartbeatMillis) throws InterruptedException {
      for (int calls = 0; calls < MAX_CALLS; calls++) {
        long start = System.nanoTime();
        call();
        if (wanted <= 0 && launched.isEmpty()) {
          return;
        }
        long pause = wanted > 0 ? heartbeatMillis : 100;
        Thread.sleep(Math.max(0, pause - (System.nanoTime() - start) / 1_000_000));
      }
      throw new ClusterException("The tasks did not finish within " + MAX_CALLS + " calls");
    }
  }
}
