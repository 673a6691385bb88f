package io.heddle.tools.bench.faults;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.Processes;
import io.heddle.tools.jobs.Service;
import io.heddle.tools.jobs.Service.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.jspecify.annotations.Nullable;

/** Causes faults on a local cluster with an HA pair of ResourceManagers. */
final class Saboteur {
  private final LocalCluster cluster;
  private final Path excludes;
  private final Random random;
  private final @Nullable Path earlierJars;

  Saboteur(LocalCluster cluster, Path excludes, Random random, @Nullable Path earlierJars) {
    this.earlierJars = earlierJars;
    this.cluster = cluster;
    this.excludes = excludes;
    this.random = random;
  }

  /** Causes a fault among the containers of a service, and returns once the daemons are back. */
  void cause(Fault fault, Service victim, List<Running> service)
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
      case SECOND_ATTEMPT -> {
        Processes.kill(Processes.pidFile(master.node(), master.id()));
        cluster.await("the next attempt", () -> !victim.awaitAgreement().contains(master));
        master.node().restart();
      }
      case UPGRADE -> {
        roll(Objects.requireNonNull(earlierJars), victim);
        roll(Installation.lib(), victim);
      }
      case DECOMMISSION -> {
        exclude(workerNode.name());
        workerNode.awaitExit();
      }
      default -> throw new IllegalArgumentException(fault + " strikes no daemon");
    }
    cluster.awaitReady();
  }

  /** Restarts the ResourceManagers and then the NodeManagers on other jars, one at a time. */
  private void roll(Path jars, Service service) {
    Daemon active = activeRm();
    List<Daemon> order = new ArrayList<>(cluster.rms());
    order.remove(active);
    order.add(active);
    order.addAll(cluster.nodes());
    for (Daemon daemon : order) {
      daemon.useJars(jars).restart();
      cluster.awaitReady();
    }
    service.awaitAgreement();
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
    List<Daemon> active = new ArrayList<>();
    cluster.await(
        "an active RM",
        () -> active.addAll(cluster.rms().stream().filter(Saboteur::isActive).toList()));
    return active.get(0);
  }

  private static boolean isActive(Daemon rm) {
    try {
      return rm.get("ws/v1/cluster/info").at("/clusterInfo/haState").asText().equals("ACTIVE");
    } catch (ClusterException down) {
      return false;
    }
  }
}
