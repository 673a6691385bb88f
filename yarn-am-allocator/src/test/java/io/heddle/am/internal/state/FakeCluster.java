package io.heddle.am.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.Specs;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.Host;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.model.SchedulerLimits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;

/**
 * A cluster of 8 GB hosts that several masters share, on a fake clock. Masters and hosts heartbeat
 * once a second, each in its own phase. The scheduler deals one container to each master in turn,
 * which is the worst case for gangs, and serves a master's asks by priority.
 */
final class FakeCluster {
  static final int HOST_GB = 8;
  private static final int TICK = 250;
  private static final ApplicationAttemptId ATTEMPT =
      ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1);

  final Set<String> up = new LinkedHashSet<>();

  /** Hosts that are listed but grant nothing, being dead or reserved. */
  final Set<String> silent = new HashSet<>();

  /** Hosts that are being emptied. The scheduler does not heed that, like stock an attribute. */
  final Set<String> draining = new HashSet<>();

  /** Gigabytes that other work takes. */
  final Map<String, Integer> taken = new HashMap<>();

  long now;

  private final List<Master> masters = new ArrayList<>();
  private final Map<String, Integer> granted = new HashMap<>();
  private final Random random;
  private int containers;

  FakeCluster(int hosts, long seed) {
    random = new Random(seed);
    IntStream.range(0, hosts).forEach(index -> up.add(World.host(index)));
  }

  static GroupSpec.Builder group(String name, int count, int gigabytes) {
    return GroupSpec.builder(name, count, size(gigabytes));
  }

  static GroupSpec.Builder agents() {
    return GroupSpec.onEveryHost("agents", size(1));
  }

  static Resource size(int gigabytes) {
    return Resource.newInstance(gigabytes * 1024L, 1);
  }

  static String hostOf(Container container) {
    return container.getNodeId().getHost();
  }

  static List<String> hostsOf(GroupState group) {
    return group.containers().stream().map(FakeCluster::hostOf).toList();
  }

  private static int gigabytes(Resource size) {
    return (int) (size.getMemorySize() / 1024);
  }

  Master master() {
    Master master = new Master();
    masters.add(master);
    return master;
  }

  void fill(String... hosts) {
    Stream.of(hosts).forEach(host -> taken.put(host, HOST_GB));
  }

  void fillAll() {
    up.forEach(this::fill);
  }

  void free(String... hosts) {
    Stream.of(hosts).forEach(taken::remove);
  }

  void lose(String host) {
    up.remove(host);
    for (Master master : masters) {
      List.copyOf(master.live.values()).stream()
          .filter(container -> hostOf(container).equals(host))
          .forEach(container -> master.end(container, ContainerExitStatus.ABORTED));
    }
  }

  /** Passes some seconds, checking something after every tick. */
  void pass(int seconds, Runnable check) {
    for (long end = now + 1000L * seconds; now < end; check.run()) {
      tick();
    }
  }

  void pass(int seconds) {
    pass(seconds, () -> {});
  }

  void passUntil(int seconds, BooleanSupplier condition) {
    for (long end = now + 1000L * seconds; !condition.getAsBoolean(); tick()) {
      assertThat(now).as(() -> masters.toString()).isLessThan(end);
    }
  }

  void settle(int seconds, GroupState group, State state) {
    passUntil(seconds, () -> group.state() == state);
  }

  private void tick() {
    now += TICK;
    int phase = (int) (now / TICK % 4);
    int index = 0;
    for (String host : up) {
      if (index++ % 4 == phase && !silent.contains(host)) {
        schedule(host);
      }
    }
    for (Master master : masters) {
      if (master.phase == phase && now >= master.stalledUntil) {
        master.heartbeat();
      }
      master.advance();
    }
  }

  private void schedule(String host) {
    for (boolean placed = true; placed; ) {
      placed =
          masters.stream()
              .sorted(Comparator.comparingInt(master -> master.live.size()))
              .anyMatch(master -> master.place(host));
    }
  }

  private int used(String host) {
    return taken.getOrDefault(host, 0) + granted.getOrDefault(host, 0);
  }

  private Cluster report(Master master) {
    List<Host> hosts = new ArrayList<>();
    for (String name : up) {
      if (draining.contains(name)) {
        continue;
      }
      Host host = new Host(name, World.rackOf(name), World.rackOf(name));
      host.nodes.add(new Host.Node(1, "", size(HOST_GB), size(used(name))));
      hosts.add(host);
    }
    Cluster cluster = new Cluster(hosts, false, null);
    cluster.hasGangTag = master.gangTag > 0;
    draining.forEach(host -> cluster.draining.add(NodeId.newInstance(host, 1)));
    if (master.listsContainers && master.allocator.reports.readsContainers()) {
      cluster.containers = Set.copyOf(master.live.keySet());
    }
    return cluster;
  }

  /** One application: its allocator, its client, and the scheduler's record of it. */
  final class Master implements Effects {
    final AllocatorState allocator =
        new AllocatorState(
            new SchedulerLimits(size(HOST_GB), Fit.MEMORY),
            Timeouts.DEFAULT,
            () -> now,
            new Random(random.nextLong()),
            this);
    final Map<ContainerId, Container> live = new LinkedHashMap<>();
    final List<Long> starts = new ArrayList<>();
    final List<Container> notAdopted = new ArrayList<>();
    final List<Container> drainNotices = new ArrayList<>();
    final List<Container> warnings = new ArrayList<>();
    int released;

    /** Whether the listener has yet to return from any call. */
    boolean slowToLaunch;

    /** Whether its source of node reports can list its containers. */
    boolean listsContainers = true;

    /** The gigabytes that the queue may use. */
    int limit = 100_000;

    /** The gigabytes that the headroom promises. The Fair Scheduler grants more than that. */
    int share = 100_000;

    /** Until this time the master sends no heartbeat, so its grants wait at the scheduler. */
    long stalledUntil;

    /** Whether a read of the node reports, once begun, gets no answer. */
    boolean reportsHang;

    /** The value of the tag heddle.gang: its first grants are withheld until there are so many. */
    int gangTag;

    private final Map<Grant, Round> withheld = new LinkedHashMap<>();
    private boolean served;
    private final int phase = random.nextInt(4);
    private final List<GroupState> groups = new ArrayList<>();
    private final Map<Round, World.Ask> asks = new LinkedHashMap<>();
    private final List<Runnable> outgoing = new ArrayList<>();
    private final List<Runnable> incoming = new ArrayList<>();
    private int usage;

    GroupState request(GroupSpec.Builder spec) {
      return add(false, spec).get(0);
    }

    GroupState started(GroupSpec.Builder spec) {
      GroupState group = request(spec);
      settle(5, group, State.READY);
      return group;
    }

    List<GroupState> together(GroupSpec.Builder... specs) {
      return add(true, specs);
    }

    private List<GroupState> add(boolean together, GroupSpec.Builder... specs) {
      List<GroupState> added =
          allocator.add(Stream.of(specs).map(Specs::rulesOf).toList(), together);
      groups.addAll(added);
      advance();
      return added;
    }

    /** Passes in a container of an earlier attempt. */
    void inherit(String group, String host) {
      Container container = mint(RequestIds.next(RequestIds.keyOf(group)), host, size(1));
      allocator.onInherited(new Grant(container, Long.MAX_VALUE, 0));
    }

    /** Passes in a ranked container of an earlier attempt. */
    void inherit(String group, String host, int rank) {
      long id = RequestIds.withRank(RequestIds.nextRanked(RequestIds.keyOf(group)), rank);
      allocator.onInherited(new Grant(mint(id, host, size(1)), Long.MAX_VALUE, 0));
    }

    void end(Container container, int exitStatus) {
      if (remove(container.getId())) {
        incoming.add(
            () ->
                allocator.onCompleted(
                    ContainerStatus.newInstance(
                        container.getId(), ContainerState.COMPLETE, "", exitStatus)));
      }
    }

    void endAll(GroupState group, int exitStatus) {
      group.containers().forEach(container -> end(container, exitStatus));
    }

    /** Ends a container, and returns once the master has heard of it. */
    void endAndHear(GroupState group, int index, int exitStatus) {
      Container container = group.containers().get(index);
      end(container, exitStatus);
      passUntil(2, () -> !group.containers().contains(container));
    }

    /** Takes a container off the scheduler's books, and tells nobody. */
    boolean remove(ContainerId id) {
      Container container = live.remove(id);
      if (container != null) {
        granted.merge(hostOf(container), -gigabytes(container.getResource()), Integer::sum);
        usage -= gigabytes(container.getResource());
      }
      return container != null;
    }

    private Container mint(long requestId, String host, Resource size) {
      ContainerId id = ContainerId.newContainerId(ATTEMPT, ++containers);
      Container container =
          Container.newInstance(id, NodeId.newInstance(host, 1), "", size, null, null);
      container.setAllocationRequestId(requestId);
      live.put(id, container);
      granted.merge(host, gigabytes(size), Integer::sum);
      usage += gigabytes(size);
      return container;
    }

    private boolean place(String host) {
      for (Round round :
          asks.keySet().stream().sorted(Comparator.comparingInt(r -> r.rules.priority)).toList()) {
        int size = gigabytes(round.rules.resource);
        Optional<Long> id =
            used(host) + size <= HOST_GB && usage + size <= limit
                ? asks.get(round).take(host)
                : Optional.empty();
        if (id.isPresent()) {
          Grant grant = new Grant(mint(id.get(), host, round.rules.resource), now + 480_000, 1);
          withheld.put(grant, round);
          served |= withheld.size() >= gangTag;
          if (served) {
            withheld.keySet().forEach(each -> incoming.add(() -> deliver(each)));
            withheld.clear();
          }
          return true;
        }
      }
      return false;
    }

    private void deliver(Grant grant) {
      allocator.noteContainer(grant.container);
      allocator.onGrant(grant);
    }

    private void forget(Round round) {
      asks.remove(round);
      withheld.entrySet().removeIf(each -> each.getValue() == round && remove(each.getKey().id));
    }

    private void heartbeat() {
      outgoing.forEach(Runnable::run);
      outgoing.clear();
      allocator.onBeat();
      allocator.onHeadroom(size(Math.max(0, Math.min(limit, share) - usage)));
      incoming.forEach(Runnable::run);
      incoming.clear();
    }

    private void advance() {
      while (allocator.advance() && !reportsHang) {
        allocator.reports.succeeded(now, report(this));
      }
    }

    @Override
    public void ask(Round round) {
      outgoing.add(() -> asks.put(round, new World.Ask(round)));
    }

    @Override
    public void withdraw(Round round) {
      outgoing.add(() -> forget(round));
    }

    @Override
    public void release(ContainerId id) {
      released++;
      outgoing.add(() -> remove(id));
    }

    @Override
    public void handedOver(GroupState group, Container container, boolean adopted) {
      starts.add(now);
    }

    @Override
    public void notAdopted(GroupState group, Container container) {
      notAdopted.add(container);
    }

    @Override
    public void ended(GroupState group, Container container, ContainerStatus status) {}

    @Override
    public void givenBack(GroupState group, Container container) {}

    @Override
    public void draining(GroupState group, Container container) {
      drainNotices.add(container);
    }

    @Override
    public void preemptionWarning(GroupState group, Container container) {
      warnings.add(container);
    }

    @Override
    public void settled(GroupState group) {}

    @Override
    public boolean isStarting(GroupState group, ContainerId id) {
      return slowToLaunch;
    }

    @Override
    public boolean isUnheard(GroupState group, ContainerId id) {
      return false;
    }

    @Override
    public String toString() {
      return groups.stream().map(group -> group.explain().text).toList().toString();
    }
  }
}
