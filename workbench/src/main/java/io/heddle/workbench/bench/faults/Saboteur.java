package io.heddle.workbench.bench.faults;

import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.local.Daemon;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.cluster.local.Processes;
import io.heddle.workbench.workload.jobs.Service.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;

/** Causes faults on a local cluster with an HA pair of ResourceManagers. */
final class Saboteur {
  private final LocalCluster cluster;
  private final Path excludes;
  private final Random random;

  Saboteur(LocalCluster cluster, Path excludes, Random random) {
    this.cluster = cluster;
    this.excludes = excludes;
    this.random = random;
  }

  /** Causes a fault among the containers of a service, and returns once the daemons are back. */
  void cause(Fault fault, List<Running> service)
      throws IOException, YarnException, InterruptedException {
    Running master = service.stream().filter(one -> LocalApp.isMaster(one.id())).toList().get(0);
    List<Running> elsewhere =
        service.stream().filter(one -> one.isServer() && one.node() != master.node()).toList();
    Daemon workerNode = elsewhere.get(random.nextInt(elsewhere.size())).node();
    switch (fault) {
      case RM_RESTART -> {
        cluster.rms().forEach(Daemon::kill);
        cluster.rms().forEach(Daemon::start);
      }
      case RM_FAILOVER -> {
        Daemon old = activeRm();
        old.kill();
        activeRm();
        old.start();
      }
      case RM_FREEZE -> {
        Daemon rm = activeRm();
        rm.freeze();
        Thread.sleep(3000 + random.nextInt(3000));
        rm.thaw();
      }
      case MASTER_NM -> master.node().restart();
      case WORKER_NM -> workerNode.restart();
      case MASTER -> Processes.kill(Processes.pidFile(master.node(), master.id()));
      case DECOMMISSION -> {
        exclude(workerNode.name());
        workerNode.awaitExit();
      }
    }
    cluster.awaitReady();
  }

  /** Brings a decommissioned node back. */
  void repair() throws IOException, YarnException {
    for (Daemon node : cluster.nodes()) {
      if (!node.isStarted()) {
        exclude("");
        node.start();
        cluster.awaitReady();
      }
    }
  }

  private void exclude(String host) throws IOException, YarnException {
    Files.writeString(excludes, host + "\n");
    ResourceManagerAdministrationProtocol admin =
        ClientRMProxy.createRMProxy(cluster.conf(), ResourceManagerAdministrationProtocol.class);
    try {
      admin.refreshNodes(RefreshNodesRequest.newInstance());
    } finally {
      RPC.stopProxy(admin);
    }
  }

  private Daemon activeRm() {
    cluster.await("an active RM", () -> cluster.rms().stream().anyMatch(Saboteur::isActive));
    return cluster.rms().stream().filter(Saboteur::isActive).findFirst().orElseThrow();
  }

  private static boolean isActive(Daemon rm) {
    try {
      return rm.get("ws/v1/cluster/info").at("/clusterInfo/haState").asText().equals("ACTIVE");
    } catch (ClusterException down) {
      return false;
    }
  }
}
