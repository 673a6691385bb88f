package io.heddle.tools.cluster.local;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.URL;

/**
 * A job on the local cluster that launches whatever it is granted. Its containers run until its
 * gate opens, and then exit with 0. It keeps calling while it waits, as any AM does.
 */
public final class GatedJob implements AutoCloseable {
  private final RemoteMaster master;
  private final Path gate;
  private final List<Container> granted = new ArrayList<>();
  private final Set<ContainerId> released = new HashSet<>();
  private final Map<ContainerId, ContainerStatus> ended = new TreeMap<>();
  private final Map<String, LocalResource> files = new TreeMap<>();

  public GatedJob(RemoteMaster master) {
    this.master = master;
    this.gate = master.app().cluster().folder().resolve("gate-" + master.app().id());
  }

  public RemoteMaster master() {
    return master;
  }

  /** All grants so far, in the order of their arrival. */
  public List<Container> granted() {
    return List.copyOf(granted);
  }

  /** The containers of whose end the AM has not heard. */
  public List<Container> live() {
    return granted.stream().filter(container -> !ended.containsKey(container.getId())).toList();
  }

  /** Gives the containers that are launched from now on a local resource, as frameworks do. */
  public void attach(Path file) {
    files.put(
        String.valueOf(file.getFileName()),
        LocalResource.newInstance(
            URL.fromURI(file.toUri()),
            LocalResourceType.FILE,
            LocalResourceVisibility.APPLICATION,
            file.toFile().length(),
            file.toFile().lastModified()));
  }

  /** One call. */
  public AllocateResponse call(AllocateRequest request) {
    released.addAll(request.getReleaseList());
    AllocateResponse response = master.send(request);
    for (Container container : response.getAllocatedContainers()) {
      granted.add(container);
      master.launch(
          container,
          "echo hello from $CONTAINER_ID ><LOG_DIR>/stdout; until [ -e '%s' ]; do sleep 0.2; done"
              .formatted(gate),
          files);
    }
    for (ContainerStatus status : response.getCompletedContainersStatuses()) {
      // A later attempt also hears of the earlier AM's end. The first grant after a restart of the
      // RM is numbered as an AM's container is.
      ContainerId id = status.getContainerId();
      if (!LocalApp.isMaster(id) || granted.stream().map(Container::getId).anyMatch(id::equals)) {
        ended.putIfAbsent(id, status);
      }
    }
    return response;
  }

  public void ask(ResourceRequest... asks) {
    call(Master.request(asks));
  }

  public void release(List<Container> containers) {
    AllocateRequest request = Master.request();
    request.setReleaseList(containers.stream().map(Container::getId).toList());
    call(request);
  }

  /** Calls until a condition holds. */
  public void callUntil(String what, BooleanSupplier done) {
    try {
      master
          .app()
          .cluster()
          .await(
              what,
              () -> {
                ask();
                return done.getAsBoolean();
              });
    } catch (ClusterException e) {
      throw new ClusterException(
          "%s; %d granted, %d started, failed: %s"
              .formatted(e.getMessage(), granted.size(), started(), failures()),
          e);
    }
  }

  /** Calls until this many have been granted in all. */
  public void awaitGranted(int count) {
    callUntil(count + " grants", () -> granted.size() >= count);
  }

  /**
   * Calls until this many processes have started in all. A NodeManager calls a container running
   * earlier, and loses it if killed before the process has noted its id.
   */
  public void awaitStarted(int count) {
    callUntil(count + " processes", () -> started() >= count);
  }

  /** How many containers' processes have ever started. */
  public long started() {
    return granted.stream().filter(this::hasStarted).count();
  }

  public boolean hasStarted(Container container) {
    LocalApp app = master.app();
    return app.ranOn().containsKey(container.getId())
        && app.logs(container.getId()).resolve("stdout").toFile().length() > 0;
  }

  /** Opens the gate, and calls until this many have been granted in all and have ended. */
  public void finish(int count) {
    ClusterException.attempt("create " + gate, () -> Files.createFile(gate));
    callUntil(count + " exits", () -> granted.size() >= count && live().isEmpty());
  }

  /** The containers that ended neither well nor by the AM's release. */
  public List<Failure> failures() {
    return ended.values().stream()
        .filter(status -> status.getExitStatus() != ContainerExitStatus.SUCCESS)
        .filter(status -> !released.contains(status.getContainerId()))
        .map(
            status ->
                new Failure(
                    status.getContainerId(),
                    status.getExitStatus(),
                    StringUtils.normalizeSpace(status.getDiagnostics())))
        .toList();
  }

  /** How a container ended badly. */
  public record Failure(ContainerId id, int exitStatus, String diagnostics) {}

  @Override
  public void close() {
    master.close();
  }
}
