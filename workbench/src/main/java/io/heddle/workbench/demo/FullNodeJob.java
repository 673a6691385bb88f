package io.heddle.workbench.demo;

import io.heddle.workbench.cluster.Await;
import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.Master;
import io.heddle.workbench.cluster.local.Daemon;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.cluster.local.RemoteMaster;
import io.heddle.workbench.cluster.sim.SimApp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/**
 * A job that knows nothing of Heddle, on two nodes. It fills them, asks for one container more, and
 * must see every container end well.
 */
final class FullNodeJob {
  private static final Resource HALF_A_NODE = Resource.newInstance(2048, 1);
  private static final int FITTING = 3;

  private final RemoteMaster master;
  private final List<Container> granted = new ArrayList<>();
  private final List<Integer> exits = new ArrayList<>();

  private FullNodeJob(RemoteMaster master) {
    this.master = master;
  }

  /** Returns a line for each plugin that did not do its part, and throws if the job fails. */
  static List<String> run(LocalCluster cluster, boolean restartNode, Consumer<String> progress) {
    progress.accept("Running a job that has not opted in, and fills the nodes");
    cluster.await(
        "idle nodes",
        () ->
            cluster.yarn().getNodeReports().stream()
                .allMatch(node -> node.getNumContainers() == 0));
    RemoteMaster master = RemoteMaster.start(cluster, LocalApp::optOut);
    FullNodeJob job = new FullNodeJob(master);
    List<String> faults = new ArrayList<>();
    job.call(SimApp.ask(1, HALF_A_NODE, FITTING));
    if (job.granted.size() < FITTING) {
      faults.add(SelfTestCommand.SCHEDULER + " did not grant in the call that asked");
    }
    Await.until("the containers", () -> job.call() && job.granted.size() == FITTING);
    Path gate = cluster.folder().resolve("gate");
    job.granted.forEach(container -> job.launch(container, gate));
    Await.until("them to start", () -> job.granted.stream().allMatch(job::hasStarted));
    job.call(SimApp.ask(2, HALF_A_NODE, 1));
    if (restartNode) {
      progress.accept("Restarting the full NodeManager");
      cluster.nodes().stream().filter(node -> node != master.node()).forEach(Daemon::restart);
      cluster.awaitReady();
    }
    ClusterException.attempt("create " + gate, () -> Files.createFile(gate));
    Await.until(
        "them to end, and the waiting ask to be granted",
        () -> job.call() && job.exits.size() == FITTING && job.granted.size() > FITTING);
    if (job.exits.stream().anyMatch(exit -> exit != 0)) {
      throw new ClusterException("Containers ended with " + job.exits);
    }
    master.close();
    return faults;
  }

  private boolean call(ResourceRequest... asks) {
    AllocateResponse response = master.send(Master.request(asks));
    granted.addAll(response.getAllocatedContainers());
    response.getCompletedContainersStatuses().forEach(status -> exits.add(status.getExitStatus()));
    return !granted.isEmpty();
  }

  private void launch(Container container, Path gate) {
    master.launch(
        container, "touch <LOG_DIR>/started; until [ -e '" + gate + "' ]; do sleep 0.2; done");
  }

  private boolean hasStarted(Container container) {
    return master.app().ranOn().containsKey(container.getId())
        && Files.exists(master.app().logs(container.getId()).resolve("started"));
  }
}
