package io.heddle.am;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.client.ClientLink;
import io.heddle.am.internal.client.GrantReader;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.Refusal;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.model.SchedulerLimits;
import io.heddle.am.internal.state.AllocatorState;
import io.heddle.am.internal.state.Diagnosis;
import io.heddle.am.internal.state.Effects;
import io.heddle.am.internal.state.GroupState;
import io.heddle.am.internal.state.Round;
import io.heddle.am.internal.state.Timeouts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.security.sasl.SaslException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the state machine: one lock for its state, and a thread each for time, node reports and
 * listeners. So neither a ResourceManager that does not answer nor a slow listener holds up a
 * deadline.
 */
final class Driver implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Allocator.class);
  private static final long FIRST_REPORTS_MILLIS = 5000;
  private static final long REGISTRATION_REPORTS_MILLIS = 1000;
  private static final long LONGEST_TICK_MILLIS = 100;

  private final ClientLink link;
  private final ClusterReader reader;
  private final Object lock;
  private final AllocatorState machine;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(daemon("timer"));
  private final ExecutorService readerThread = Executors.newSingleThreadExecutor(daemon("nodes"));
  private final ListenerThread listenerThread = new ListenerThread(daemon("listener"));
  private final Map<GroupState, Listeners> listeners = new HashMap<>();

  /** Calls of the client, made once the state machine has returned. */
  private final Queue<Runnable> outbox = new ArrayDeque<>();

  private boolean sending;
  private boolean closed;
  private boolean warnedOfRacks;
  private int lastResponseId = -1;

  private Driver(
      ClientLink link, ClusterReader reader, SchedulerLimits scheduler, Timeouts timeouts) {
    this.link = link;
    this.reader = reader;
    this.lock = link.lock;
    this.machine =
        new AllocatorState(scheduler, timeouts, Time::monotonicNow, new Random(), new Outbox());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // tick() lets nothing escape
  static Driver start(
      ClientLink link, ClusterReader reader, SchedulerLimits scheduler, Timeouts timeouts) {
    Driver driver = new Driver(link, reader, scheduler, timeouts);
    long period = Math.min(LONGEST_TICK_MILLIS, timeouts.beat / 2);
    driver.timer.scheduleWithFixedDelay(driver::tick, period, period, TimeUnit.MILLISECONDS);
    return driver;
  }

  private static ThreadFactory daemon(String job) {
    return task -> {
      Thread thread = new Thread(task, "heddle-allocator-" + job);
      thread.setDaemon(true);
      return thread;
    };
  }

  void readFirstReports() {
    synchronized (lock) {
      run(machine::readFirstReports);
      awaitReports(
          machine.now() + REGISTRATION_REPORTS_MILLIS, () -> machine.reports.finished() == 0);
    }
  }

  ContainerGroup request(GroupSpec spec, @Nullable GroupListener listener) {
    return request(Collections.singletonList(spec), false, listener).get(0);
  }

  List<ContainerGroup> request(
      List<GroupSpec> specs, boolean together, @Nullable GroupListener listener) {
    List<GroupRules> rules = specs.stream().map(spec -> spec.rules).collect(Collectors.toList());
    synchronized (lock) {
      if (closed) {
        throw new IllegalStateException("the allocator is closed");
      }
      List<GroupState> groups = machine.add(rules, together);
      List<ContainerGroup> handles = new ArrayList<>();
      for (GroupState group : groups) {
        ContainerGroup handle = new ContainerGroup(this, group);
        listeners.put(group, new Listeners(handle, group, listener, listenerThread, lock));
        handles.add(handle);
      }
      advance();
      GroupState first = groups.get(0);
      awaitReports(
          Math.min(machine.now() + FIRST_REPORTS_MILLIS, first.deadline()),
          () -> first.state() == State.WAITING && first.rounds.awaitsFirstReports());
      return Collections.unmodifiableList(handles);
    }
  }

  private void awaitReports(long giveUpAt, BooleanSupplier lacking) {
    try {
      while (lacking.getAsBoolean() && machine.now() < giveUpAt) {
        lock.wait(Math.max(1, giveUpAt - machine.now()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  CompletableFuture<List<Container>> ready(GroupState group) {
    CompletableFuture<List<Container>> future =
        new CompletableFuture<List<Container>>() {
          @Override
          public boolean cancel(boolean mayInterruptIfRunning) {
            boolean cancelled = super.cancel(mayInterruptIfRunning);
            if (cancelled) {
              run(group::cancel);
            }
            return cancelled;
          }
        };
    synchronized (lock) {
      Listeners known = listeners.get(group);
      if (known == null) {
        future.cancel(false);
      } else {
        known.add(future);
      }
    }
    return future;
  }

  void refuseListenerThread() {
    if (listenerThread.isCurrent()) {
      throw new IllegalStateException("a listener must not wait for a group; use ready()");
    }
  }

  Allocator.Others onHeartbeat(AllocateResponse response) {
    return call(
        () -> {
          machine.onBeat();
          // The client registers again behind the framework's back; only the numbering shows it.
          if (response.getResponseId() <= lastResponseId) {
            machine.onResourceManagerRestart();
          }
          lastResponseId = response.getResponseId();
          List<ContainerStatus> completed =
              others(response.getCompletedContainersStatuses(), machine::onCompleted);
          List<Container> inherited =
              others(response.getContainersFromPreviousAttempts(), this::takeInherited);
          List<Container> allocated = others(response.getAllocatedContainers(), this::takeGrant);
          takeNodes(response.getUpdatedNodes());
          takeWarnings(response.getPreemptionMessage());
          return new Allocator.Others(allocated, completed, inherited);
        });
  }

  boolean onHeartbeatFailed(Throwable failure) {
    Refusal refusal = Refusal.in(failure);
    return refusal != null && call(() -> machine.onRefusal(refusal));
  }

  void onNodesUpdated(List<NodeReport> nodes) {
    run(() -> takeNodes(nodes));
  }

  void onPreemption(PreemptionMessage message) {
    run(() -> takeWarnings(message));
  }

  List<Container> onAllocated(List<Container> containers) {
    return call(() -> others(containers, this::takeGrant));
  }

  List<ContainerStatus> onCompleted(List<ContainerStatus> statuses) {
    return call(() -> others(statuses, machine::onCompleted));
  }

  List<Container> onInherited(List<Container> containers) {
    return call(() -> others(containers, this::takeInherited));
  }

  List<Container> adoptable(String name) {
    return read(() -> machine.adoptable(name));
  }

  List<Container> releaseUnadopted() {
    return call(machine::releaseUnadopted);
  }

  private void takeNodes(List<NodeReport> nodes) {
    machine.onDraining(
        nodes.stream()
            .filter(ClusterReader::isDraining)
            .map(NodeReport::getNodeId)
            .collect(Collectors.toSet()));
  }

  private void takeWarnings(@Nullable PreemptionMessage message) {
    if (message != null && message.getStrictContract() != null) {
      message
          .getStrictContract()
          .getContainers()
          .forEach(c -> machine.onPreemptionWarning(c.getId()));
    }
    if (message != null && message.getContract() != null) {
      message.getContract().getContainers().forEach(c -> machine.onPreemptionWarning(c.getId()));
    }
  }

  private boolean takeGrant(Container container) {
    machine.onHeadroom(link.headroom());
    machine.noteContainer(container);
    return RequestIds.isMarked(container.getAllocationRequestId())
        && machine.onGrant(GrantReader.read(container, machine.now()));
  }

  private boolean takeInherited(Container container) {
    machine.noteContainer(container);
    return machine.onInherited(new Grant(container, Long.MAX_VALUE, 0));
  }

  private static <T> List<T> others(List<T> all, Predicate<T> take) {
    List<T> others = new ArrayList<>();
    for (T each : all) {
      if (!take.test(each)) {
        others.add(each);
      }
    }
    return others;
  }

  <T> T read(Supplier<T> query) {
    synchronized (lock) {
      return query.get();
    }
  }

  /** Passes events to the state machine and carries out what follows from them. */
  <T> T call(Supplier<T> events) {
    synchronized (lock) {
      T result = events.get();
      advance();
      return result;
    }
  }

  void run(Runnable events) {
    synchronized (lock) {
      events.run();
      advance();
    }
  }

  private void advance() {
    machine.onHeadroom(link.headroom());
    if (machine.advance() && !closed) {
      boolean withMaximum = machine.needsMaximum();
      boolean withContainers = machine.reports.readsContainers();
      readerThread.execute(() -> readNodes(withMaximum, withContainers));
    }
    // A client may answer from within a call; the outer loop then sends what that leads to.
    if (sending) {
      return;
    }
    sending = true;
    try {
      for (Runnable effect = outbox.poll(); effect != null; effect = outbox.poll()) {
        try {
          effect.run();
        } catch (RuntimeException e) {
          LOG.error("The allocator's client threw", e);
        }
      }
    } finally {
      sending = false;
    }
    listeners.keySet().removeIf(group -> group.state() == State.CANCELLED && group.isEmpty());
  }

  private void tick() {
    try {
      run(() -> {});
    } catch (RuntimeException e) {
      LOG.error("The allocator's client threw; deadlines still apply", e);
    }
  }

  private void readNodes(boolean withMaximum, boolean withContainers) {
    Runnable outcome;
    try {
      Cluster cluster = reader.read(withMaximum, withContainers);
      outcome = () -> machine.reports.succeeded(machine.now(), cluster);
    } catch (Throwable e) {
      LOG.debug("Cannot read node reports", e);
      boolean refused = isRefusal(e);
      String problem =
          "node reports cannot be read: "
              + Checks.oneLine(e.toString())
              + (refused
                  ? "; with Kerberos the master needs a ticket or a ResourceManager delegation token"
                  : "");
      outcome = () -> machine.reports.failed(machine.now(), problem, refused);
    }
    synchronized (lock) {
      lock.notifyAll();
      run(outcome);
    }
  }

  private static boolean isRefusal(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof AccessControlException
          || cause instanceof SaslException
          || cause instanceof InvalidToken) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    synchronized (lock) {
      closed = true;
      lock.notifyAll();
      try {
        machine.cancelAll();
        listeners.values().forEach(Listeners::releaseUnheard);
        advance();
      } finally {
        timer.shutdownNow();
        readerThread.shutdownNow();
      }
    }
    listenerThread.close();
  }

  /** Queues the state machine's effects, in order, for the client and for the listeners. */
  private final class Outbox implements Effects {
    @Override
    public void ask(Round round) {
      if (round.offer.relaxed && !warnedOfRacks) {
        warnedOfRacks = true;
        LOG.warn("Group \"{}\": {}", round.rules.name, Diagnosis.racksDiffer(round.offer));
      }
      LOG.debug(
          "Group \"{}\" asks for {} on {} hosts under id {}",
          round.rules.name,
          round.offer.count,
          round.offer.rooms.size(),
          round.id);
      outbox.add(
          () -> {
            try {
              link.ask(round);
            } catch (RuntimeException e) {
              machine.onRefused(round, Checks.oneLine(e.toString()));
            }
          });
    }

    @Override
    public void withdraw(Round round) {
      outbox.add(() -> link.withdraw(round));
    }

    @Override
    public void release(ContainerId id) {
      outbox.add(() -> link.release(id));
    }

    @Override
    public void handedOver(GroupState group, Container container, boolean adopted) {
      of(group).handedOver(container, adopted);
    }

    @Override
    public void notAdopted(GroupState group, Container container) {
      of(group).notAdopted(container);
    }

    @Override
    public void ended(GroupState group, Container container, ContainerStatus status) {
      of(group).ended(container, status);
    }

    @Override
    public void givenBack(GroupState group, Container container) {
      of(group).givenBack(container);
    }

    @Override
    public void draining(GroupState group, Container container) {
      of(group).draining(container);
    }

    @Override
    public void preemptionWarning(GroupState group, Container container) {
      of(group).preemptionWarning(container);
    }

    @Override
    public void settled(GroupState group) {
      of(group).settled();
    }

    @Override
    public boolean isUnheard(GroupState group, ContainerId id) {
      return of(group).isUnheard(id);
    }

    @Override
    public boolean isStarting(GroupState group, ContainerId id) {
      return of(group).isStarting(id);
    }

    private Listeners of(GroupState group) {
      return Objects.requireNonNull(listeners.get(group));
    }
  }
}
