package io.heddle.am.internal.client;

import io.heddle.am.internal.plan.AskPlan;
import io.heddle.am.internal.state.Round;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Puts rounds into either of Hadoop's clients and takes them out, each in one piece.
 *
 * <p>A heartbeat between two of a round's requests would send its counts twice, and the scheduler
 * would grant some twice. The client's monitor keeps heartbeats out. The asynchronous client hides
 * the object that has it, but reads each request while holding it: so the first request, when it is
 * read, brings in all the others. With a client that works otherwise they simply follow one by one,
 * and any surplus is released.
 *
 * <p>The RM checks a withdrawal as it does an ask, and the client resends what was refused for
 * ever. So a withdrawal goes out with no size and no label, which the RM accepts whatever has
 * changed.
 */
@InterfaceAudience.Private
public final class ClientLink {
  /** The lock for the allocator's state. Where it is the client's, the two cannot deadlock. */
  public final Object lock;

  private final Service client;
  private final Consumer<ContainerRequest> add;
  private final Consumer<ContainerRequest> remove;
  private final Consumer<ContainerId> release;
  private final Supplier<Resource> headroom;
  private final Map<Long, List<Ask>> asked = new HashMap<>();

  private ClientLink(
      Object lock,
      Service client,
      Consumer<ContainerRequest> add,
      Consumer<ContainerRequest> remove,
      Consumer<ContainerId> release,
      Supplier<Resource> headroom) {
    this.lock = lock;
    this.client = client;
    this.add = add;
    this.remove = remove;
    this.release = release;
    this.headroom = headroom;
  }

  /** Hadoop's clients only store requests, so their type parameter need not be the allocator's. */
  @SuppressWarnings("unchecked")
  public static ClientLink to(AMRMClient<? extends ContainerRequest> typed) {
    AMRMClient<ContainerRequest> client = (AMRMClient<ContainerRequest>) typed;
    return new ClientLink(
        client,
        client,
        client::addContainerRequest,
        client::removeContainerRequest,
        client::releaseAssignedContainer,
        client::getAvailableResources);
  }

  @SuppressWarnings("unchecked")
  public static ClientLink to(AMRMClientAsync<? extends ContainerRequest> typed) {
    AMRMClientAsync<ContainerRequest> client = (AMRMClientAsync<ContainerRequest>) typed;
    return new ClientLink(
        new Object(),
        client,
        client::addContainerRequest,
        client::removeContainerRequest,
        client::releaseAssignedContainer,
        client::getAvailableResources);
  }

  public Configuration configuration() {
    Configuration conf = client.getConfig();
    return conf == null ? new YarnConfiguration() : conf;
  }

  /** Returns the time between a NodeManager's tries to reach the RM, by this process's settings. */
  public long nodesReconnectMillis() {
    Configuration conf = configuration();
    return conf.getLong(
        YarnConfiguration.NM_RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS,
        conf.getLong(
            YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS));
  }

  /** Returns how long the RM waits for a silent node, by this process's settings. */
  public long nodesExpiryMillis() {
    return configuration()
        .getLong(
            YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_NM_EXPIRY_INTERVAL_MS);
  }

  public @Nullable Resource headroom() {
    return headroom.get();
  }

  public void ask(Round round) {
    // The client keeps this very object, and reads it for each heartbeat.
    Resource size = Resource.newInstance(round.rules.resource);
    List<Ask> asks = new ArrayList<>();
    for (AskPlan.Request request : round.offer.requests()) {
      asks.add(
          new Ask(
              round,
              round.idOf(asks.size()),
              size,
              request,
              round.offer.isPlain(),
              round.rules.label));
    }
    asked.put(round.id, asks);
    inOnePiece(asks.get(0), add, () -> asks.subList(1, asks.size()).forEach(add));
  }

  public void withdraw(Round round) {
    List<Ask> asks = asked.remove(round.id);
    if (asks == null) {
      return;
    }
    if (round.rules.isOpportunistic() && !round.refused) {
      // These are told apart by their size, and their withdrawals are not checked.
      inOnePiece(asks.get(0), remove, () -> asks.subList(1, asks.size()).forEach(remove));
      return;
    }
    Resource size = asks.get(0).getCapability();
    // Only a request that is added can change the label.
    List<Ask> blanks =
        asks.stream()
            .map(Ask::getAllocationRequestId)
            .distinct()
            .map(id -> new Ask(round, id, size, new AskPlan.Request(), true, ""))
            .collect(Collectors.toList());
    inOnePiece(
        blanks.get(0),
        remove,
        () -> {
          asks.forEach(remove);
          for (ResourceInformation amount : size.getResources()) {
            size.setResourceValue(amount.getName(), 0);
          }
          blanks.forEach(add);
          blanks.subList(1, blanks.size()).forEach(remove);
        });
  }

  public void release(ContainerId id) {
    release.accept(id);
  }

  /** Makes other calls and then one with a given request, with no heartbeat in between. */
  private static void inOnePiece(Ask last, Consumer<ContainerRequest> call, Runnable others) {
    last.companions = others;
    call.accept(last);
    if (last.bringCompanions() && last.isBlank()) {
      call.accept(last);
    }
  }

  /** A request that can bring others with it. */
  private static final class Ask extends ContainerRequest {
    private @Nullable Runnable companions;

    Ask(
        Round round,
        long id,
        Resource size,
        AskPlan.Request request,
        boolean relaxed,
        @Nullable String label) {
      super(
          size,
          request.nodes.toArray(new String[0]),
          request.racks.toArray(new String[0]),
          Priority.newInstance(round.rules.priority),
          id,
          relaxed,
          label,
          ExecutionTypeRequest.newInstance(
              round.rules.executionType, round.rules.isOpportunistic()));
    }

    /** The client calls this before it changes anything, when adding and when removing. */
    @Override
    public List<String> getRacks() {
      bringCompanions();
      return super.getRacks();
    }

    boolean isBlank() {
      return getCapability().getMemorySize() == 0;
    }

    /** Returns whether they had yet to be brought. */
    boolean bringCompanions() {
      Runnable pending = companions;
      companions = null;
      if (pending != null) {
        pending.run();
      }
      return pending != null;
    }
  }
}
