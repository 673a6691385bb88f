package io.heddle.am;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What the Javadoc promises of callbacks, futures and closing, with the allocator's real threads.
 */
@Timeout(60)
class ListenerContractTest {
  private final InstantClient client = new InstantClient();
  private final Allocator allocator = client.allocator(InstantClient::nodes);
  private final CountDownLatch entered = new CountDownLatch(1);
  private final CountDownLatch gate = new CountDownLatch(1);
  private final Recorder blocked =
      new Recorder(
          (group, container) -> {
            entered.countDown();
            gate.await();
          });

  @AfterEach
  void close() {
    gate.countDown();
    allocator.close();
  }

  private static GroupSpec.Builder group(String name, int count) {
    return GroupSpec.builder(name, count, InstantClient.SIZE)
        .excludeFailingHosts(1, Duration.ZERO)
        .restartBackOff(Duration.ZERO, Duration.ZERO);
  }

  private void heartbeatUntil(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      allocator.onContainersAllocated(client.heartbeat());
      Thread.sleep(1);
    }
  }

  /** Returns a full group whose listener is stuck in its first launch. */
  private ContainerGroup stuck(GroupSpec.Builder spec) throws InterruptedException {
    ContainerGroup group = allocator.request(spec.build(), blocked);
    heartbeatUntil(() -> group.status().state() == State.READY);
    entered.await();
    return group;
  }

  private static List<ContainerStatus> end(ContainerId id, int exitStatus) {
    return List.of(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", exitStatus));
  }

  @Test
  void grantsThatWereGivenBackAreNotPassedOn() throws Exception {
    ContainerGroup group = stuck(group("g", 10));

    group.resize(0);
    gate.countDown();

    assertThat(group.await()).isEmpty();
    assertThat(client.released).hasSize(10);
    assertThat(blocked.calls.values()).containsExactly("granted released");
  }

  @Test
  void grantLostBeforeItsCallIsOwedStillEvenWithNoReplacement() throws Exception {
    ContainerGroup group = stuck(group("g", 2).replaceLost(false));
    ContainerId lost = group.containers().get(1).getId();

    allocator.onContainersCompleted(end(lost, ContainerExitStatus.PREEMPTED));
    gate.countDown();
    heartbeatUntil(group.ready()::isDone);

    assertThat(blocked.calls).hasSize(2).doesNotContainKey(lost);
  }

  @ParameterizedTest
  @CsvSource({"true, 4", "false, 3"})
  void futureNeverListsAContainerWhoseLaunchThrew(boolean replace, int left) throws Exception {
    CompletableFuture<Container> first = new CompletableFuture<>();
    Recorder listener =
        new Recorder(
            (self, container) -> {
              if (first.complete(container)) {
                throw new NoClassDefFoundError("an Error, too, is a failed launch");
              }
            });
    CompletableFuture<List<Container>> ready =
        allocator
            .request(group("g", 4).allOrNothing().replaceLost(replace).build(), listener)
            .ready();

    heartbeatUntil(ready::isDone);

    assertThat(ready.get()).hasSize(left).doesNotContain(first.get());
    assertThat(client.released).containsExactly(first.get().getId());
  }

  @Test
  void closingBehindAStuckListenerReleasesWhatItNeverHeardOfAndEndsTheFutures() throws Exception {
    ContainerGroup group = stuck(group("g", 10));
    CompletableFuture<List<Container>> ready = group.ready();

    allocator.close();

    assertThat(ready).isCancelled();
    assertThat(client.released).hasSize(9).doesNotContainAnyElementsOf(blocked.calls.keySet());
    group.resize(0);
    gate.countDown();
    blocked.thread.join();
    assertThat(blocked.calls.values()).containsExactly("granted");
  }

  @Test
  void listenerMayCloseTheAllocator() throws Exception {
    Recorder listener = new Recorder((group, container) -> allocator.close());
    CompletableFuture<List<Container>> ready =
        allocator.request(group("g", 3).build(), listener).ready();

    heartbeatUntil(ready::isDone);

    listener.thread.join();
    assertThat(ready).isCancelled();
    assertThat(listener.calls).hasSize(1);
    assertThat(client.released).hasSize(2);
  }

  @Test
  void nodeSourceThatThrowsAnErrorIsTriedAgain() throws Exception {
    CountDownLatch reads = new CountDownLatch(2);
    try (Allocator other =
        client.allocator(
            () -> {
              reads.countDown();
              throw new NoSuchMethodError();
            })) {
      ContainerGroup group = other.request(group("g", 1).maxPerHost(1).build());
      reads.await();
      assertThat(group.toString()).contains("node reports");
    }
  }

  @Test
  void clientThatTakesOnlyItsOwnRequestsFailsTheGroupWithTheCause() {
    InstantClient choosy =
        new InstantClient() {
          @Override
          public synchronized void addContainerRequest(TaskRequest request) {
            super.addContainerRequest(request);
          }
        };
    try (Allocator other = choosy.allocator(InstantClient::nodes)) {
      ContainerGroup group = other.request(group("g", 1).build());

      assertThatThrownBy(group::await)
          .hasMessageContaining("the client refuses its requests: java.lang.ClassCastException");
      assertThat(group.status().reason()).isEqualTo(Reason.IMPOSSIBLE);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  /** Three threads use the whole API while the listener dawdles, throws and calls back. */
  @ParameterizedTest
  @MethodSource("seeds")
  void promisesHoldWhileTheApiRacesASlowAndFailingListener(int seed) throws Exception {
    Random moods = new Random(seed);
    Set<ContainerId> threw = ConcurrentHashMap.newKeySet();
    Set<ContainerId> completed = ConcurrentHashMap.newKeySet();
    Recorder listener =
        new Recorder(
            (group, container) -> {
              LockSupport.parkNanos(moods.nextInt(1_000_000));
              int mood = moods.nextInt(10);
              if (mood == 0) {
                group.resize(moods.nextInt(8));
              } else if (mood < 3) {
                threw.add(container.getId());
                throw new IOException("no route to host");
              }
            });
    List<ContainerGroup> groups =
        List.of(
            allocator.request(group("plain", 6).build(), listener),
            allocator.request(group("gang", 6).allOrNothing().build(), listener),
            allocator.request(group("once", 6).replaceLost(false).build(), listener));
    heartbeatUntil(() -> !listener.calls.isEmpty());
    List<CompletableFuture<?>> futures = new CopyOnWriteArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(3);
    List<Future<?>> users = new ArrayList<>();
    for (int user = 0; user < 3; user++) {
      Random random = new Random(100L * seed + user);
      users.add(
          threads.submit(
              () -> {
                for (int step = 0; step < 60; step++) {
                  allocator.onContainersAllocated(client.heartbeat());
                  ContainerGroup group = groups.get(random.nextInt(groups.size()));
                  if (random.nextInt(3) == 0) {
                    futures.add(listener.checked(group, threw));
                  }
                  act(group, random, completed);
                  LockSupport.parkNanos(random.nextInt(1_000_000));
                }
                // The first to get here closes the allocator under the others.
                allocator.close();
                listener.closed = true;
              }));
    }
    threads.shutdown();
    for (Future<?> user : users) {
      user.get();
    }

    assertThat(listener.faults).isEmpty();
    assertThat(futures).allMatch(CompletableFuture::isDone);
    assertThat(client.released).doesNotHaveDuplicates();
    Set<ContainerId> kept = new HashSet<>();
    groups.forEach(group -> group.containers().forEach(container -> kept.add(container.getId())));
    assertThat(listener.calls.values())
        .allMatch(calls -> calls.matches("granted( (finished|lost|released))?"));
    assertThat(kept)
        .allMatch(id -> "granted".equals(listener.calls.get(id)) && !threw.contains(id));
    assertThat(client.granted)
        .as("each grant is kept, or else released or ended")
        .allMatch(
            id -> kept.contains(id) != (client.released.contains(id) || completed.contains(id)));
  }

  private void act(ContainerGroup group, Random random, Set<ContainerId> completed) {
    List<Container> held = group.containers();
    int choice = random.nextInt(100);
    if (choice < 25 || held.isEmpty()) {
      group.resize(random.nextInt(8));
      return;
    }
    ContainerId id = held.get(random.nextInt(held.size())).getId();
    if (choice < 35) {
      group.release(id);
    } else if (choice < 45) {
      group.reportFailure(id, "unhealthy");
    } else if (choice < 60) {
      completed.add(id);
      allocator.onContainersCompleted(end(id, List.of(0, 1, -100).get(random.nextInt(3))));
    } else if (choice == 60) {
      group.ready().cancel(false);
    }
  }

  /** Notes each container's calls, and every call that breaks a promise. */
  private final class Recorder implements GroupListener {
    final Map<ContainerId, String> calls = new ConcurrentHashMap<>();
    final List<String> faults = new CopyOnWriteArrayList<>();
    private final GroupListener launcher;
    volatile Thread thread;
    volatile boolean closed;

    Recorder(GroupListener launcher) {
      this.launcher = launcher;
    }

    /** Returns the group's future, checked at the moment when it completes. */
    CompletableFuture<?> checked(ContainerGroup group, Set<ContainerId> threw) {
      return group
          .ready()
          .thenAccept(
              containers ->
                  containers.stream()
                      .map(Container::getId)
                      .filter(id -> threw.contains(id) || !calls.containsKey(id))
                      .forEach(
                          id -> faults.add("a future lists " + id + ", which was not launched")));
    }

    private void note(Container container, String call) {
      if (closed
          || Thread.holdsLock(client)
          || (thread != null && thread != Thread.currentThread())) {
        faults.add(call + " came after closing, under the lock or on another thread");
      }
      thread = Thread.currentThread();
      calls.merge(container.getId(), call, (before, now) -> before + " " + now);
    }

    @Override
    public void onGranted(ContainerGroup group, Container container) throws Exception {
      note(container, "granted");
      launcher.onGranted(group, container);
    }

    @Override
    public void onFinished(ContainerGroup group, Container container, ContainerStatus status) {
      note(container, "finished");
    }

    @Override
    public void onLost(ContainerGroup group, Container container, ContainerStatus status) {
      note(container, "lost");
      throw new AssertionError("whatever a listener throws, the calls go on");
    }

    @Override
    public void onReleased(ContainerGroup group, Container container) {
      note(container, "released");
    }
  }
}
