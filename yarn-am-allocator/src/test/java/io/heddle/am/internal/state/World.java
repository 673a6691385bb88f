package io.heddle.am.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.Specs;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.Host;
import io.heddle.am.internal.model.SchedulerLimits;
import io.heddle.am.internal.plan.AskPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;

/** A machine with a clock, hosts and a scheduler that do only what the test tells them to. */
public final class World implements Effects {
  static final Resource SIZE = Resource.newInstance(1024, 1);
  private static final Resource CAPACITY = Resource.newInstance(4096, 4);
  private static final ApplicationAttemptId ATTEMPT =
      ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1);

  final AllocatorState allocator;
  final Set<String> up = new LinkedHashSet<>();
  final Set<String> full = new HashSet<>();

  /** The rounds that were asked for and not withdrawn, with what is left of each. */
  final Map<Round, Ask> asks = new LinkedHashMap<>();

  final List<Round> rounds = new ArrayList<>();
  final Map<ContainerId, GroupState> running = new LinkedHashMap<>();
  final Map<ContainerId, Container> containers = new LinkedHashMap<>();
  final List<ContainerId> handedOver = new ArrayList<>();
  final List<ContainerId> released = new ArrayList<>();
  final List<ContainerId> givenBack = new ArrayList<>();
  final List<ContainerId> writtenOff = new ArrayList<>();
  final List<ContainerId> notAdopted = new ArrayList<>();
  long now;
  long issuer = 1;
  long grantLife = 600_000;

  /** What a read of the node reports that is under way has seen. */
  private Cluster reading;

  public World(int hosts) {
    allocator =
        new AllocatorState(
            new SchedulerLimits(CAPACITY, Fit.ALL_TYPES),
            Timeouts.DEFAULT,
            () -> now,
            new Random(1),
            this);
    IntStream.range(0, hosts).forEach(index -> up.add(host(index)));
  }

  static String host(int index) {
    return "h" + index;
  }

  static String rackOf(String host) {
    return "/r" + Integer.parseInt(host.substring(1)) / 3;
  }

  public static GroupSpec.Builder group(String name, int count) {
    return GroupSpec.builder(name, count, SIZE);
  }

  public GroupState request(GroupSpec.Builder spec) {
    GroupState group = allocator.add(List.of(Specs.rulesOf(spec)), false).get(0);
    step();
    return group;
  }

  /** Lets the machine act. A read that it begins stays under way. */
  void advance() {
    if (allocator.advance()) {
      List<Host> hosts = new ArrayList<>();
      for (String name : up) {
        Host host = new Host(name, rackOf(name), rackOf(name));
        host.nodes.add(new Host.Node(1, "", CAPACITY, full.contains(name) ? CAPACITY : null));
        hosts.add(host);
      }
      reading = new Cluster(hosts, false, null);
    }
  }

  void finishRead() {
    if (reading != null) {
      allocator.reports.succeeded(now, reading);
      reading = null;
    }
  }

  void step() {
    advance();
    finishRead();
    advance();
  }

  public void pass(long millis) {
    for (long end = now + millis; now < end; step()) {
      now += Math.min(500, end - now);
    }
  }

  /** Makes a container without telling the machine. */
  Grant mint(long requestId, String host) {
    ContainerId id = ContainerId.newContainerId(ATTEMPT, containers.size() + 1);
    Container container =
        Container.newInstance(id, NodeId.newInstance(host, 1), "", SIZE, null, null);
    container.setAllocationRequestId(requestId);
    containers.put(id, container);
    return new Grant(container, now + grantLife, issuer);
  }

  /** Places a container on a host if an open ask allows it, as a scheduler does. */
  Optional<Grant> place(String host) {
    for (Map.Entry<Round, Ask> ask : asks.entrySet()) {
      Optional<Long> id =
          up.contains(host) && !full.contains(host) ? ask.getValue().take(host) : Optional.empty();
      if (id.isPresent()) {
        return Optional.of(mint(id.get(), host));
      }
    }
    return Optional.empty();
  }

  /** Grants on each of the hosts once, and returns how many of them took a container. */
  int grant(Collection<String> hosts) {
    List<Grant> grants = hosts.stream().map(this::place).flatMap(Optional::stream).toList();
    grants.forEach(allocator::onGrant);
    step();
    return grants.size();
  }

  void complete(ContainerId id, int exitStatus) {
    allocator.onCompleted(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", exitStatus));
  }

  List<String> hostsOf(Predicate<GroupState> groups) {
    return running.keySet().stream()
        .filter(id -> groups.test(running.get(id)))
        .map(id -> containers.get(id).getNodeId().getHost())
        .toList();
  }

  public Round latest() {
    return rounds.get(rounds.size() - 1);
  }

  @Override
  public void ask(Round round) {
    List<Long> earlier =
        rounds.stream().filter(r -> r.rules == round.rules).map(r -> r.id).toList();
    assertThat(earlier.subList(Math.max(0, earlier.size() - 3), earlier.size()))
        .as("ids are fresh")
        .doesNotContain(round.id);
    rounds.add(round);
    asks.put(round, new Ask(round));
  }

  @Override
  public void withdraw(Round round) {
    assertThat(asks.remove(round)).as("a withdrawn round was open").isNotNull();
  }

  @Override
  public void release(ContainerId id) {
    released.add(id);
  }

  @Override
  public void handedOver(GroupState group, Container container, boolean adopted) {
    handedOver.add(container.getId());
    running.put(container.getId(), group);
  }

  @Override
  public void notAdopted(GroupState group, Container container) {
    notAdopted.add(container.getId());
  }

  @Override
  public void ended(GroupState group, Container container, ContainerStatus status) {
    if (status.getDiagnostics().startsWith("The ResourceManager has not had it")) {
      writtenOff.add(container.getId());
    }
    assertThat(running.remove(container.getId())).isSameAs(group);
  }

  @Override
  public void givenBack(GroupState group, Container container) {
    assertThat(running.remove(container.getId())).isSameAs(group);
    givenBack.add(container.getId());
  }

  @Override
  public void draining(GroupState group, Container container) {
    assertThat(running).containsKey(container.getId());
  }

  @Override
  public void preemptionWarning(GroupState group, Container container) {
    assertThat(running).containsKey(container.getId());
  }

  @Override
  public void settled(GroupState group) {
    assertThat(asks.keySet())
        .as("requests of a settled group")
        .noneMatch(r -> r.rules == group.rules);
  }

  /** An offer's counts by host, rack and "*", added up the way AMRMClient does. */
  static final class Ask {
    final Map<Long, Map<String, Integer>> byId = new LinkedHashMap<>();
    private final boolean plain;

    Ask(Round round) {
      plain = round.offer.isPlain();
      int index = 0;
      for (AskPlan.Request request : round.offer.requests()) {
        assertThat(request.nodes.isEmpty()).isEqualTo(plain);
        assertThat(request.nodes).doesNotHaveDuplicates();
        Set<String> places = new HashSet<>(request.nodes);
        request.nodes.forEach(host -> places.add(rackOf(host)));
        places.add("*");
        Map<String, Integer> counts =
            byId.computeIfAbsent(round.idOf(index++), id -> new HashMap<>());
        places.forEach(place -> counts.merge(place, 1, Integer::sum));
      }
    }

    /** Returns the id under which a host may have a container, if any, and counts that. */
    Optional<Long> take(String host) {
      List<String> places = plain ? List.of("*") : List.of(host, rackOf(host), "*");
      Optional<Long> taken =
          byId.keySet().stream()
              .filter(
                  id -> places.stream().allMatch(place -> byId.get(id).getOrDefault(place, 0) > 0))
              .findFirst();
      taken.ifPresent(id -> places.forEach(place -> byId.get(id).merge(place, -1, Integer::sum)));
      return taken;
    }
  }

  @Override
  public boolean isStarting(GroupState group, ContainerId id) {
    return false;
  }

  @Override
  public boolean isUnheard(GroupState group, ContainerId id) {
    return false;
  }
}
