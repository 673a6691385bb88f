package io.heddle.tools.bench.soak;

import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's ApplicationMaster. It asks, cancels, releases, resizes and blacklists at random,
 * and checks every grant. Each ask has an id of its own, and is stated once.
 */
final class Master {
  private static final int OPEN_ASKS = 4;

  /** A grant can follow its ask's cancellation, but not by so many asks. */
  private static final int REMEMBERED_ASKS = 64;

  private static final int MOST_HELD = 40;

  /** Some containers of one size, anywhere or near a node. */
  private record Ask(
      long id,
      int priority,
      int mb,
      int count,
      String label,
      @Nullable SimNode near,
      boolean strict,
      Set<ContainerId> granted) {
    List<ResourceRequest> requests(int wanted) {
      List<ResourceRequest> requests = new ArrayList<>();
      for (String place :
          near == null
              ? List.of(ResourceRequest.ANY)
              : List.of(near.host(), near.rack(), ResourceRequest.ANY)) {
        ResourceRequest request = SimApp.ask(priority, Resource.newInstance(mb, 1), wanted);
        request.setResourceName(place);
        request.setAllocationRequestId(id);
        request.setRelaxLocality(!strict || (near != null && place.equals(near.host())));
        request.setNodeLabelExpression(label);
        requests.add(request);
      }
      return requests;
    }
  }

  private final Scene scene;
  private final SimApp app;
  private final Dice dice;
  private final int gang;
  private final NavigableMap<Long, Ask> asks = new TreeMap<>();
  private final Map<ContainerId, Container> held = new LinkedHashMap<>();
  private boolean served;

  /** Registers. Its containers from an earlier attempt are its own from then on. */
  Master(Scene scene, SimApp app, Dice dice, int gang) {
    this.scene = scene;
    this.app = app;
    this.dice = dice;
    this.gang = gang;
    app.register().getContainersFromPreviousAttempts().forEach(one -> held.put(one.getId(), one));
  }

  /** One {@code allocate} call. */
  void call() {
    AllocateRequest request = AllocateRequest.newInstance(0, 0, asks(), releases(), blacklist());
    request.setUpdateRequests(resizes());
    AllocateResponse reply = app.send(request);
    scene.journal().count("calls of masters");
    if (!served && !reply.getAllocatedContainers().isEmpty()) {
      served = true;
      checkGang(reply.getAllocatedContainers().size());
    }
    reply.getAllocatedContainers().forEach(this::accept);
    for (UpdatedContainer updated : reply.getUpdatedContainers()) {
      held.replace(updated.getContainer().getId(), updated.getContainer());
      scene.journal().count("containers resized");
    }
    for (ContainerStatus status : reply.getCompletedContainersStatuses()) {
      held.remove(status.getContainerId());
      if (status.getExitStatus() == ContainerExitStatus.PREEMPTED) {
        scene.journal().count("containers preempted");
      }
    }
  }

  private void checkGang(int granted) {
    if (gang > 1 && scene.operator().hasBeenOnSince(app.rmApp().getSubmitTime())) {
      scene.journal().count("gangs served");
      if (granted < gang) {
        scene
            .journal()
            .fail(Check.GANG_IS_WHOLE, "%s got %d of its %d".formatted(app.id(), granted, gang));
      }
    }
  }

  private void accept(Container container) {
    scene.journal().count("containers granted");
    Ask ask = asks.get(container.getAllocationRequestId());
    if (ask == null
        || !ask.granted().add(container.getId())
        || ask.granted().size() > ask.count()
        || container.getResource().getMemorySize() != ask.mb()
        || (ask.strict() && ask.near() != null && !container.getNodeId().equals(ask.near().id()))) {
      scene
          .journal()
          .fail(
              Check.GRANTS_MATCH_ASKS,
              "%s of %s on %s came for %s"
                  .formatted(
                      container.getId(), container.getResource(), container.getNodeId(), ask));
    }
    held.put(container.getId(), container);
    // The room of a container that never ran is freed on the thread that releases it.
    if (dice.chance(75)) {
      scene.cluster().launch(container);
      scene.machines().failIfBroken(container);
    }
  }

  private List<ResourceRequest> asks() {
    boolean gathering = gang > 1 && !served;
    if (gathering ? !asks.isEmpty() : held.size() >= MOST_HELD || !dice.chance(25)) {
      return List.of();
    }
    long id = asks.isEmpty() ? 1 : asks.lastKey() + 1;
    SimNode near = !gathering && dice.chance(30) ? scene.machines().any(dice) : null;
    Ask ask =
        new Ask(
            id,
            dice.between(1, 3),
            1024 * dice.anyOf(1, 1, 1, 1, 2, 2, 6),
            gathering ? gang : dice.between(1, 8),
            near == null && scene.plan().has(Ingredient.LABELS) && dice.chance(20)
                ? dice.anyOf(Settings.SHARED_LABEL, Settings.OWN_LABEL)
                : "",
            near,
            near != null && dice.chance(50),
            new HashSet<>());
    asks.put(id, ask);
    asks.remove(id - REMEMBERED_ASKS);
    List<ResourceRequest> requests = ask.requests(ask.count());
    Ask oldest = asks.get(id - OPEN_ASKS);
    if (oldest != null) {
      requests.addAll(oldest.requests(0));
    }
    return requests;
  }

  private List<ContainerId> releases() {
    List<ContainerId> released = new ArrayList<>();
    for (Container container : List.copyOf(held.values())) {
      if (dice.chance(5)) {
        held.remove(container.getId());
        released.add(container.getId());
        // At times the node reports the end while the master releases the container.
        if (dice.chance(50)) {
          scene.cluster().node(container.getNodeId()).finish(container.getId(), 0);
        }
      }
    }
    return released;
  }

  private List<UpdateContainerRequest> resizes() {
    if (!scene.plan().has(Ingredient.RESIZES) || held.isEmpty() || !dice.chance(10)) {
      return List.of();
    }
    Container container = dice.any(List.copyOf(held.values()));
    long mb = container.getResource().getMemorySize();
    boolean grow = mb <= 1024 || (mb < 4096 && dice.chance(50));
    return List.of(
        UpdateContainerRequest.newInstance(
            container.getVersion(),
            container.getId(),
            grow ? ContainerUpdateType.INCREASE_RESOURCE : ContainerUpdateType.DECREASE_RESOURCE,
            Resource.newInstance(mb + (grow ? 1024 : -1024), 1),
            null));
  }

  private @Nullable ResourceBlacklistRequest blacklist() {
    return dice.chance(5)
        ? ResourceBlacklistRequest.newInstance(
            List.of(someHost()), List.of(someHost(), someHost(), someHost()))
        : null;
  }

  private String someHost() {
    return scene.machines().any(dice).host();
  }
}
