package io.heddle.tools.bench.opportunistic;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Bursts and waves of real containers, on four real NodeManagers with 4 GB for tasks. */
final class LocalCases {
  static final int BURST = 24;
  static final int SINGLES = 30;
  private static final int MAX_CALLS = 600;
  private static final int NODES = 4;
  private static final int MASTER_MB = 128;

  /** Long enough for the last completions to reach the stock allocators' sorted list of nodes. */
  private static final long SETTLE_MILLIS = 1200;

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

  /** Runs every case for every scheme, each of which takes its turn in each round of waves. */
  Map<Scheme, Result> run(PrintWriter progress) throws InterruptedException {
    try (LocalCluster cluster = startCluster()) {
      List<RemoteMaster> masters = new ArrayList<>();
      for (int i = 0; i < Scheme.OPPORTUNISTIC.size(); i++) {
        masters.add(masterOn(cluster, Loopback.name(1 + i)));
      }
      int[] burstCalls = new int[masters.size()];
      int[] singlesKilled = new int[masters.size()];
      for (int i = 0; i < masters.size(); i++) {
        Thread.sleep(SETTLE_MILLIS);
        burstCalls[i] = burst(masters.get(i));
        singlesKilled[i] = singles(masters.get(i));
        progress.printf(
            "  ran %s: %d calls for the burst, %d killed%n",
            Scheme.OPPORTUNISTIC.get(i), burstCalls[i], singlesKilled[i]);
      }
      int[] waveKilled = new int[masters.size()];
      double[][] seconds = new double[masters.size()][rounds];
      for (int round = 0; round < rounds; round++) {
        for (int turn = 0; turn < masters.size(); turn++) {
          int i = (round + turn) % masters.size();
          Thread.sleep(SETTLE_MILLIS);
          long start = System.nanoTime();
          Tasks wave = new Tasks(masters.get(i), 3 + round, "sleep 1");
          wave.add(waveTasks);
          wave.finish(heartbeatMillis);
          seconds[i][round] = (System.nanoTime() - start) / 1e9;
          waveKilled[i] += wave.killed;
          progress.printf(
              "  ran %s: wave of %.1f s, %d killed%n",
              Scheme.OPPORTUNISTIC.get(i), seconds[i][round], wave.killed);
        }
      }
      Map<Scheme, Result> results = new LinkedHashMap<>();
      for (int i = 0; i < masters.size(); i++) {
        results.put(
            Scheme.OPPORTUNISTIC.get(i),
            new Result(
                burstCalls[i], singlesKilled[i], waveKilled[i], Percentiles.of(seconds[i], 50)));
      }
      return results;
    }
  }

  /**
   * One cluster serves all schemes, since an AM's allocator is its NodeManager's choice: the first
   * host runs Heddle's interceptor, the second stock's, and the others no proxy.
   */
  private static LocalCluster startCluster() {
    LocalCluster.Builder builder =
        LocalCluster.builder()
            .stock()
            .unmonitored()
            .setAll(Scheme.INTERCEPTOR.settings())
            .setAll(Scheme.DISTRIBUTED.usingNodes(NODES).settings())
            .set(YarnConfiguration.NM_PMEM_MB, 4096 + MASTER_MB)
            .nodes(NODES);
    for (int i = 0; i < NODES; i++) {
      Map<String, String> own =
          new HashMap<>(
              Scheme.OPPORTUNISTIC.get(Math.min(i, Scheme.OPPORTUNISTIC.size() - 1)).settings());
      own.putIfAbsent(
          YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
          YarnConfiguration.DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE);
      builder.setOn(Loopback.name(1 + i), own);
    }
    return builder.start();
  }

  private static RemoteMaster masterOn(LocalCluster cluster, String host) {
    Resource size = Resource.newInstance(MASTER_MB, 1);
    List<ResourceRequest> onlyThere =
        Stream.of(host, NetworkTopology.DEFAULT_RACK, ResourceRequest.ANY)
            .map(
                place ->
                    ResourceRequest.newInstance(
                        Priority.newInstance(0), place, size, 1, place.equals(host)))
            .toList();
    RemoteMaster master =
        RemoteMaster.start(
            cluster,
            submission -> {
              submission.setResource(size);
              submission.setAMContainerResourceRequests(onlyThere);
            });
    if (!master.node().name().equals(host)) {
      throw new ClusterException("The AM meant for " + host + " runs on " + master.node().name());
    }
    return master;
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
