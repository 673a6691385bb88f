package io.heddle.tools.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * A long-running application, seen from outside: guaranteed servers, at most one on a host, and
 * opportunistic tasks. It compares what the RM, the NodeManagers and the AM say that it runs.
 */
public final class Service {
  public static final int SERVERS = 3;
  public static final int TASKS = 3;
  static final String HELD = "held";
  static final String STOP = "stop";

  private final LocalCluster cluster;
  private final LocalApp app;
  private final Path folder;
  private final Set<String> hostsOverCap = new TreeSet<>();
  private String disagreement = "";

  /** A container that a NodeManager reports as running. */
  public record Running(ContainerId id, Daemon node, boolean opportunistic) {
    public boolean isServer() {
      return !opportunistic && !LocalApp.isMaster(id);
    }
  }

  private Service(LocalApp app, Path folder) {
    this.cluster = app.cluster();
    this.app = app;
    this.folder = folder;
  }

  /** Submits a service whose AM runs on {@code host}, in each of up to three attempts. */
  public static Service submit(LocalCluster cluster, String host) {
    Path folder =
        ClusterException.attempt(
            "make a folder", () -> Files.createTempDirectory(cluster.folder(), "service"));
    List<ResourceRequest> place = new ArrayList<>();
    for (String name : List.of(ResourceRequest.ANY, "/default-rack", host)) {
      place.add(
          ResourceRequest.newInstance(
              Priority.newInstance(0), name, Resource.newInstance(512, 1), 1, name.equals(host)));
    }
    LocalApp app =
        LocalApp.submit(
            cluster,
            ServiceMaster.class,
            List.of(folder.toString()),
            submission -> {
              submission.setAMContainerResourceRequests(place);
              submission.setMaxAppAttempts(3);
              submission.setKeepContainersAcrossApplicationAttempts(true);
            });
    return new Service(app, folder);
  }

  /** Waits until the service is whole and all three sides list the same containers. */
  public List<Running> awaitAgreement() {
    List<Running> running = new ArrayList<>();
    try {
      cluster.await("the RM, the NodeManagers and the AM to agree", () -> agree(running));
    } catch (ClusterException e) {
      throw new ClusterException(e.getMessage() + "; last seen: " + disagreement, e);
    }
    return running;
  }

  private boolean agree(List<Running> running) throws IOException {
    Set<ContainerId> ofRm = new TreeSet<>();
    boolean ended;
    try {
      ended = app.hasEnded();
      running.clear();
      running.addAll(onNodeManagers());
      if (!ended) {
        cluster.yarn().getContainers(app.report().getCurrentApplicationAttemptId()).stream()
            .map(ContainerReport::getContainerId)
            .forEach(ofRm::add);
      }
    } catch (IOException | YarnException | ClusterException notYet) {
      disagreement = notYet.toString();
      return false;
    }
    if (ended) {
      throw new ClusterException(app.id() + " ended early: " + app.report().getDiagnostics());
    }
    Set<ContainerId> ofNodes = new TreeSet<>(running.stream().map(Running::id).toList());
    Set<ContainerId> ofMaster = new TreeSet<>();
    if (Files.exists(folder.resolve(HELD))) {
      Files.readAllLines(folder.resolve(HELD))
          .forEach(id -> ofMaster.add(ContainerId.fromString(id)));
    }
    boolean whole =
        ofMaster.size() == SERVERS + TASKS && ofMaster.stream().allMatch(this::workerIsAlive);
    ofNodes.stream().filter(LocalApp::isMaster).findFirst().ifPresent(ofMaster::add);
    disagreement = "RM " + ofRm + ", NodeManagers " + ofNodes + ", AM " + ofMaster;
    return whole
        && ofMaster.size() == SERVERS + TASKS + 1
        && ofRm.equals(ofNodes)
        && ofRm.equals(ofMaster);
  }

  private List<Running> onNodeManagers() {
    Map<ContainerId, Running> running = new TreeMap<>();
    for (Daemon node : cluster.nodes().stream().filter(Daemon::isStarted).toList()) {
      Set<ContainerId> servers = new HashSet<>();
      for (JsonNode container : containersOn(node)) {
        ContainerId id = ContainerId.fromString(container.path("id").asText());
        if (id.getApplicationAttemptId().getApplicationId().equals(app.id())
            && container.path("state").asText().equals("RUNNING")) {
          boolean opportunistic = container.path("executionType").asText().equals("OPPORTUNISTIC");
          Running found = new Running(id, node, opportunistic);
          running.put(id, found);
          if (found.isServer() && workerIsAlive(id) && servers.add(id) && servers.size() > 1) {
            hostsOverCap.add(node.name());
          }
        }
      }
    }
    return List.copyOf(running.values());
  }

  /** Some Hadoop versions write a list of one as the bare element. */
  private static Iterable<JsonNode> containersOn(Daemon node) {
    JsonNode containers = node.get("ws/v1/node/containers").path("containers").path("container");
    return containers.isObject() ? List.of(containers) : containers;
  }

  private boolean workerIsAlive(ContainerId worker) {
    return Processes.in(folder.resolve(worker.toString())).isPresent();
  }

  /** Does {@code kill -9} on a server or task. */
  public void kill(Running worker) {
    Processes.kill(folder.resolve(worker.id().toString()));
  }

  /** The hosts that were ever seen running two servers. */
  public Set<String> hostsOverCap() {
    return Set.copyOf(hostsOverCap);
  }

  /** Lets the workers exit, and waits until the application has succeeded and nothing runs. */
  public void finish() {
    ClusterException.attempt("stop " + app.id(), () -> Files.createFile(folder.resolve(STOP)));
    app.awaitSuccess();
    cluster.await("the containers of " + app.id() + " to end", () -> onNodeManagers().isEmpty());
  }
}
