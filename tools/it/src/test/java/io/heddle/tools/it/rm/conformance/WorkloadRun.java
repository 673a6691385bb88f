package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Plays a {@link RandomWorkload} on a cluster, round by round. After each round it checks the
 * limits from what the applications were granted, without consulting the scheduler's own books.
 */
final class WorkloadRun {
  private static final int WARM_UP_ROUNDS = 25;
  private static final int MEASURED_ROUNDS = 15;
  private static final int QUIET_ROUNDS = 25;

  private final ScenarioCluster cluster;
  private final RandomWorkload workload;
  private final List<NodeId> ids = new ArrayList<>();
  private final Map<NodeId, RandomWorkload.Machine> machines = new HashMap<>();
  private final Map<Job, RandomWorkload.App> jobs = new LinkedHashMap<>();
  private final Set<String> breaches = new TreeSet<>();

  WorkloadRun(ScenarioCluster cluster, RandomWorkload workload) throws IOException, YarnException {
    this.cluster = cluster;
    this.workload = workload;
    cluster.configure(workload.settings());
    for (RandomWorkload.Machine machine : workload.machines()) {
      NodeId id =
          cluster.nodes(1, Resource.newInstance(machine.gb() * 1024, machine.vcores())).get(0);
      if (!machine.partition().isEmpty()) {
        cluster.admin().label(id.getHost(), machine.partition());
      }
      ids.add(id);
      machines.put(id, machine);
    }
  }

  /** Every limit that was exceeded at some moment. */
  Set<String> breaches() {
    return breaches;
  }

  /**
   * Makes the workload's asks and ends each container when its time is up, until nothing has run
   * for a while. Then it goes on for as long as any of {@code expected} is unmet.
   *
   * @return the asks that were met in full
   */
  Set<String> satisfiedAsks(Set<String> expected) {
    for (RandomWorkload.App app : workload.apps()) {
      Job job = cluster.job(app.queue(), app.user());
      jobs.put(job.blacklist(app.blacklist().stream().map(ids::get).toList()), app);
    }
    Map<ContainerId, Integer> ends = new HashMap<>();
    AtomicInteger round = new AtomicInteger();
    AtomicInteger quiet = new AtomicInteger();
    BooleanSupplier step =
        () -> {
          checkLimits();
          int now = round.getAndIncrement();
          jobs.forEach((job, app) -> advance(job, app, now, ends));
          boolean idle = jobs.keySet().stream().allMatch(job -> job.live().isEmpty());
          return quiet.updateAndGet(rounds -> idle ? rounds + 1 : 0) >= QUIET_ROUNDS;
        };
    cluster.until("nothing runs any more", step);
    cluster.eventually(() -> step.getAsBoolean() && satisfied().containsAll(expected));
    return satisfied();
  }

  /**
   * Lets the applications arrive one by one with an endless backlog, so that the first takes all it
   * may, and then keeps ending the oldest containers.
   *
   * @return each leaf queue's mean fraction of the default partition in the last rounds
   */
  Map<String, Double> shares() {
    for (RandomWorkload.App app : workload.apps()) {
      jobs.put(cluster.job(app.queue(), app.user()).ask(100_000, 2), app);
      cluster.round();
    }
    Map<String, Double> shares = new TreeMap<>();
    for (int round = 0; round < WARM_UP_ROUNDS + MEASURED_ROUNDS; round++) {
      jobs.keySet()
          .forEach(job -> cluster.finish(job.live().subList(0, (job.live().size() + 3) / 4)));
      cluster.round();
      cluster.round();
      checkLimits();
      if (round >= WARM_UP_ROUNDS) {
        for (String leaf : RandomWorkload.LEAVES) {
          double used = gb(app -> app.queue().equals(leaf), "");
          shares.merge(leaf, used / totalGb("") / MEASURED_ROUNDS, Double::sum);
        }
      }
    }
    return shares;
  }

  private void advance(Job job, RandomWorkload.App app, int now, Map<ContainerId, Integer> ends) {
    for (RandomWorkload.Task task : app.tasks()) {
      if (task.round() == now) {
        String[] hosts =
            task.machines().stream().map(i -> ids.get(i).getHost()).toArray(String[]::new);
        job.ask(task.strict() ? task.ask().onlyOn(hosts) : task.ask().preferring(hosts));
      }
    }
    for (Container container : job.live()) {
      // Tasks are asked for in their order, under ids that count from 1.
      RandomWorkload.Task task = app.tasks().get((int) container.getAllocationRequestId() - 1);
      if (ends.computeIfAbsent(container.getId(), id -> now + task.rounds()) <= now) {
        cluster.finish(List.of(container));
      }
    }
  }

  private Set<String> satisfied() {
    Set<String> satisfied = new TreeSet<>();
    int index = 0;
    for (Job job : jobs.keySet()) {
      for (long id : job.asks().keySet()) {
        if (job.missing(id) == 0) {
          satisfied.add("app " + index + " ask " + id);
        }
      }
      index++;
    }
    return satisfied;
  }

  private void checkLimits() {
    Map<NodeId, Resource> used = new HashMap<>();
    for (Job job : jobs.keySet()) {
      for (Container container : job.live()) {
        used.merge(container.getNodeId(), container.getResource(), Resources::add);
        checkPlace(job, container);
      }
    }
    ResourceCalculator calculator = cluster.scheduler().getResourceCalculator();
    used.forEach(
        (id, use) ->
            check(
                Resources.fitsIn(calculator, use, cluster.sim().node(id).capacity()),
                "capacity of a node"));
    // A non-exclusive partition is lent without regard to these limits.
    for (String partition : List.of("", EXCLUSIVE)) {
      for (String queue : workload.queues().keySet()) {
        double limit = workload.maximum(queue) * totalGb(partition);
        check(
            gb(app -> app.queue().startsWith(queue), partition) <= limit + 1e-6,
            "maximum of " + queue + " in '" + partition + "'");
      }
      jobs.values().forEach(app -> checkUserLimit(app.queue(), app.user(), partition));
    }
  }

  private void checkPlace(Job job, Container container) {
    NodeId node = container.getNodeId();
    Ask ask = job.asks().get(container.getAllocationRequestId());
    String partition = machines.get(node).partition();
    check(job.missing(container.getAllocationRequestId()) >= 0, "number asked for");
    check(!job.blacklisted(node), "blacklist");
    check(!ask.strict() || ask.hosts().contains(node.getHost()), "strict locality");
    check(
        ask.label() == null ? !partition.equals(EXCLUSIVE) : partition.equals(ask.label()),
        "partition");
  }

  /** Hadoop rounds the limit up to a gigabyte and stops a user only once over it. */
  private void checkUserLimit(String queue, String user, String partition) {
    Predicate<RandomWorkload.App> theirs =
        app -> app.queue().equals(queue) && app.user().equals(user);
    long largest = containers(theirs, partition).mapToLong(WorkloadRun::gb).max().orElse(0);
    double guarantee = Math.ceil(workload.share(queue) * totalGb(partition));
    double limit = guarantee * workload.queues().get(queue).userLimitFactor();
    check(
        gb(theirs, partition) - largest <= limit,
        "limit of " + user + " in " + queue + " in '" + partition + "'");
  }

  private void check(boolean kept, String limit) {
    if (!kept) {
      breaches.add(limit);
    }
  }

  private long gb(Predicate<RandomWorkload.App> whose, String partition) {
    return containers(whose, partition).mapToLong(WorkloadRun::gb).sum();
  }

  private static long gb(Container container) {
    return container.getResource().getMemorySize() / 1024;
  }

  private Stream<Container> containers(Predicate<RandomWorkload.App> whose, String partition) {
    return jobs.entrySet().stream()
        .filter(entry -> whose.test(entry.getValue()))
        .flatMap(entry -> entry.getKey().live().stream())
        .filter(container -> machines.get(container.getNodeId()).partition().equals(partition));
  }

  private long totalGb(String partition) {
    return workload.machines().stream()
        .filter(machine -> machine.partition().equals(partition))
        .mapToLong(RandomWorkload.Machine::gb)
        .sum();
  }
}
