package io.heddle.tools.replay;

import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.feature.autoscale.HostAdvice;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.scaling.Advice;
import io.heddle.tools.scaling.HostKind;
import io.heddle.tools.scaling.Scaler;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * Rents and returns a replay's hosts, as {@link Scaler} decides. Under Heddle that goes by the
 * scheduler's advice, and under stock by what anyone can see: who waits, and which hosts are idle.
 */
final class Autoscaler implements Actor {
  private static final long INTERVAL = Scaler.INTERVAL.toMillis();

  private final SimCluster cluster;
  private final Fleet fleet;
  private final Heartbeats heartbeats;
  private final List<Node> hosts;
  private final List<String> types;
  private final Scaler scaler;
  private final Rentals rentals;
  private final HostContents contents;
  private final Set<String> marked = new TreeSet<>();

  /** Positions, with the hosts that are best to order for just any container first. */
  private final List<Integer> preferred;

  /** If nothing has happened for so long, not even all hosts, ordered one by one, would help. */
  private final long patience;

  private long lookedAt = -INTERVAL;
  private long changedAt;

  /** Whether the next look can find anything to do, even if no container starts or ends. */
  private boolean pending = true;

  Autoscaler(SimCluster cluster, Fleet fleet, Site site, Heartbeats heartbeats) {
    Autoscaling terms = site.autoscaling().orElseThrow();
    this.cluster = cluster;
    this.fleet = fleet;
    this.heartbeats = heartbeats;
    this.hosts = site.nodes();
    this.types = site.types();
    this.scaler = new Scaler(terms.leastHosts(), hosts.size(), terms.idleTimeout());
    this.rentals = new Rentals(hosts, terms.bootTime());
    this.contents = new HostContents(fleet);
    this.preferred = HostNeeds.inOrderOfPreference(hosts);
    this.patience =
        hosts.size() * (terms.bootTime().toMillis() + 2 * INTERVAL)
            + terms.idleTimeout().plusHours(1).toMillis();
  }

  /** Lets all but the least hosts go. The scheduler has then seen every kind, as a real one has. */
  void begin() {
    preferred.subList(0, scaler.least()).forEach(rentals::keep);
    preferred.subList(scaler.least(), hosts.size()).forEach(fleet::stop);
  }

  /** Returns what was rented until the last container ended, or the last host went. */
  List<Bill.Period> rented(Work work) {
    return rentals.until(Math.max(changedAt, work.changedAt()));
  }

  @Override
  public long next(Work work) {
    boolean over =
        !work.goesOn()
            && (lookedAt - work.changedAt() > patience
                || (work.waiting().isEmpty() && rentals.count() == scaler.least()));
    if (over) {
      return Heartbeats.NEVER;
    }
    long from = pending ? 0 : work.changedAt();
    long look = Math.max(lookedAt + INTERVAL, (from + INTERVAL - 1) / INTERVAL * INTERVAL);
    return Math.min(rentals.nextBoot(), pending || from > lookedAt ? look : Heartbeats.NEVER);
  }

  @Override
  public void act(long now, Work work) {
    if (rentals.nextBoot() == now) {
      int host = rentals.booted();
      fleet.start(host);
      contents.booted(host, now);
      heartbeats.changed(now, host);
      changedAt = now;
      return;
    }
    lookedAt = now;
    // A host that was empty when it was marked can go at once.
    if (look(now, work)) {
      look(now, work);
    }
  }

  /** Says whether it has marked a host. */
  private boolean look(long now, Work work) {
    Advice advice =
        cluster.scheduler() instanceof HeddleScheduler heddle
            ? follow(heddle.adviseOnHosts(), work)
            : forStock(now, work);
    Set<String> inUse = new HashSet<>(names(fleet.up()));
    inUse.removeAll(marked);
    List<HostKind> booting = rentals.booting().map(Autoscaler::kindOf).toList();
    Scaler.Steps steps = scaler.decide(advice, new Scaler.Fleet(inUse, marked, 0, 0, booting));

    steps.add().forEach(kind -> rentals.order(new Size(kind.size()), now));
    for (String name : steps.remove()) {
      int host = fleet.positionOf(name);
      fleet.stop(host);
      rentals.giveBack(host, now);
      changedAt = now;
    }
    setMark(steps.remove(), false);
    setMark(steps.unmark(), false);
    setMark(steps.mark(), true);
    if (!steps.unmark().isEmpty()) {
      heartbeats.changed(now);
    }
    pending =
        !work.waiting().isEmpty()
            || !advice.mark().isEmpty()
            || !marked.isEmpty()
            || rentals.nextBoot() != Heartbeats.NEVER
            || fleet.up().anyMatch(host -> !contents.hasContainers(host));
    return !steps.mark().isEmpty();
  }

  private void setMark(List<String> names, boolean on) {
    for (String name : names) {
      if (on ? marked.add(name) : marked.remove(name)) {
        cluster.admin().mark(name, on);
      }
    }
  }

  private Advice follow(HostAdvice advice, Work work) {
    Map<Size, Long> advised = new LinkedHashMap<>();
    advice.add.forEach(order -> advised.merge(new Size(order.size), order.count, Long::sum));
    Map<String, HostKind> unmark = new LinkedHashMap<>();
    advice.unmark.forEach(
        name -> unmark.put(name, kindOf(hosts.get(fleet.positionOf(name)).size())));
    Map<String, Long> mark = new LinkedHashMap<>();
    advice.mark.forEach(spare -> mark.put(spare.host, spare.idleSeconds));
    Map<Size, Long> add = advised.isEmpty() ? Map.of() : needs(work).following(advised);
    return new Advice(byKind(add), unmark, mark, Set.copyOf(advice.remove));
  }

  private Advice forStock(long now, Work work) {
    HostNeeds needs = needs(work);
    Map<Size, Long> add =
        needs.forAllThatWaits(
            fleet
                .up()
                .mapToObj(
                    host -> Simulation.sizeOf(fleet.inScheduler(host).getUnallocatedResource()))
                .toList());
    // A queue's limits grow with the cluster.
    if (add.isEmpty()
        && !work.anyRuns()
        && now - Math.max(changedAt, work.changedAt()) >= INTERVAL) {
      add = needs.oneMore();
    }
    Map<String, Long> mark = new LinkedHashMap<>();
    fleet
        .up()
        .filter(host -> contents.isEmpty(host) && !needs.couldUse(hosts.get(host).size()))
        .forEach(host -> mark.put(fleet.at(host).host(), contents.idleTime(host, now).toSeconds()));
    return new Advice(byKind(add), Map.of(), mark, Set.copyOf(marked));
  }

  private HostNeeds needs(Work work) {
    CapacityScheduler scheduler = cluster.scheduler();
    Map<Size, Integer> waiting = new LinkedHashMap<>();
    work.waiting()
        .forEach(
            (size, count) -> {
              Resource rounded =
                  scheduler.getNormalizedResource(
                      Simulation.resource(size), scheduler.getMaximumResourceCapability());
              waiting.merge(Simulation.sizeOf(rounded), count, Integer::sum);
            });
    List<Size> down =
        preferred.stream()
            .filter(host -> !fleet.isUp(host))
            .map(host -> hosts.get(host).size())
            .toList();
    return new HostNeeds(types, down, waiting);
  }

  private List<String> names(IntStream positions) {
    return positions.mapToObj(host -> fleet.at(host).host()).toList();
  }

  private static Map<HostKind, Long> byKind(Map<Size, Long> counts) {
    Map<HostKind, Long> kinds = new LinkedHashMap<>();
    counts.forEach((size, count) -> kinds.put(kindOf(size), count));
    return kinds;
  }

  private static HostKind kindOf(Size size) {
    return new HostKind("", size.amounts(), Map.of(), "");
  }

  @Override
  public void started(Container container, Run run) {
    contents.started(run.node(), container.getId().getApplicationAttemptId().getApplicationId());
  }

  @Override
  public void ended(ContainerId container, Run run, long now) {
    contents.ended(run.node(), now);
  }

  @Override
  public void finished(ApplicationId application) {
    contents.finished(application);
  }
}
