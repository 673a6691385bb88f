package io.heddle.tools.autoscale;

import io.heddle.tools.autoscale.Cluster.Step;
import io.heddle.tools.autoscale.Hosts.Mark;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.report.Words;
import io.heddle.tools.scaling.Advice;
import io.heddle.tools.scaling.HostKind;
import io.heddle.tools.scaling.Scaler;
import io.heddle.tools.scaling.Scaler.Fleet;
import io.heddle.tools.scaling.Scaler.Steps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One look at the cluster, and all that follows from it. It is given the time, and never waits. */
final class Loop {
  /** How long a NodeManager gets to register again, as with a ResourceManager that is new. */
  static final long RETURN_MILLIS = Duration.ofMinutes(2).toMillis();

  /** A host that has been absent for so long is not just restarting its NodeManager. */
  static final long ABSENT_MILLIS = Duration.ofMinutes(10).toMillis();

  /**
   * What the operator has chosen.
   *
   * @param keep the hosts that are never marked or removed
   */
  record Choices(
      Scaler scaler,
      HostNames names,
      Duration bootTimeout,
      Predicate<String> keep,
      Program add,
      Program remove) {}

  private final Choices choices;
  private final Cluster cluster;
  private final State state;
  private final Runnable save;
  private final Consumer<String> log;
  private final Orders orders;
  private final Removals removals;
  private String remark = "";
  private boolean commandFailed;

  /** As HDFS last listed them, without their domains. */
  private Set<String> dataNodes = Set.of();

  /** Why HDFS could not list them at this look; empty if it could. No host may then go. */
  private String hdfsTrouble = "";

  /** {@code save} makes the state last, or throws. */
  Loop(Choices choices, Cluster cluster, State state, Runnable save, Consumer<String> log) {
    this.choices = choices;
    this.cluster = cluster;
    this.state = state;
    this.save = save;
    this.log = log;
    orders = new Orders(state, save, choices.add(), choices.names(), choices.bootTimeout(), log);
    removals = new Removals(state, save, cluster, choices.remove(), log);
  }

  /** Notes the commands that have ended. Says whether any still runs. */
  boolean pollCommands(long now) {
    commandFailed |= !orders.poll(now);
    commandFailed |= !removals.poll(now);
    save.run();
    return orders.isRunning() || removals.isRunning();
  }

  boolean hasCommandFailed() {
    return commandFailed;
  }

  /** Returns whether another look should follow soon, to finish what this one has begun. */
  boolean look(long now) {
    pollCommands(now);
    state.kinds = cluster.exchangeKinds(state.id, state.kinds);
    Hosts hosts = cluster.look().orElse(null);
    if (hosts == null) {
      return true;
    }
    boolean begun = !awaitsReturns(hosts, now) && act(hosts, now);
    save.run();
    return begun || removals.awaitsShutdown(hosts, now);
  }

  /** Until its hosts are back, a new ResourceManager asks for others, and misses their data. */
  private boolean awaitsReturns(Hosts hosts, long now) {
    if (state.activeSince != hosts.activeSince()) {
      state.takeoverAt = state.activeSince == State.NOT_YET ? State.NOT_YET : now;
      state.activeSince = hosts.activeSince();
    }
    if (!isSoonAfterTakeover(now)
        || state.known.entrySet().stream()
            .allMatch(host -> host.getValue() != State.NOT_YET || hosts.has(host.getKey()))) {
      return false;
    }
    remark("the ResourceManager has restarted or failed over; waiting for its hosts to return");
    return true;
  }

  private boolean isSoonAfterTakeover(long now) {
    return state.takeoverAt != State.NOT_YET && now - state.takeoverAt < RETURN_MILLIS;
  }

  private boolean act(Hosts hosts, long now) {
    cluster.take(Step.UNMARK, hosts.marked(Mark.WITHDRAWN));
    orders.noteArrivals(hosts);
    askHdfs(hosts);
    // First, or a host whose mark comes off below would seem marked and vanished.
    List<String> abandoned = abandoned(hosts, now);
    removals.release(now);
    if (hdfsTrouble.isEmpty()) {
      removals.proceed(hosts, this::isKept, now);
    }
    boolean begun = announce("give up on", removals.begin(abandoned, hosts, now));
    Steps steps = choices.scaler().decide(adviceToFollow(hosts, now), fleet(hosts));
    announce("unmark", cluster.take(Step.UNMARK, steps.unmark()));
    orders.place(steps.add(), hosts, now);
    begun |= announce("mark", cluster.take(Step.MARK, steps.mark()));
    begun |= announce("decommission", removals.begin(steps.remove(), hosts, now));
    Set<String> others = hosts.marked(Mark.OPERATOR);
    others.retainAll(hosts.advice().remove());
    remark(
        steps.denied() > 0
            ? "more hosts are needed, but --max-hosts is " + choices.scaler().most()
            : others.isEmpty()
                ? ""
                : Words.count(others.size(), "host")
                    + " that an operator marked could go: "
                    + String.join(" ", others));
    return begun;
  }

  private void askHdfs(Hosts hosts) {
    Set<String> spare = hosts.marked(Mark.AUTOSCALE);
    spare.addAll(hosts.advice().mark().keySet());
    spare.retainAll(hosts.present().keySet());
    try {
      Set<String> listed = cluster.dataNodes(spare);
      if (!hdfsTrouble.isEmpty() || (dataNodes.isEmpty() && !listed.isEmpty())) {
        log.accept("HDFS has listed its DataNodes; their hosts will stay");
      }
      dataNodes = listed.stream().map(HostNames::withoutDomain).collect(Collectors.toSet());
      hdfsTrouble = "";
    } catch (ClusterException e) {
      if (!hdfsTrouble.equals(e.getMessage())) {
        hdfsTrouble = String.valueOf(e.getMessage());
        log.accept(
            "no host will go until HDFS lists its DataNodes, see --namenode: " + hdfsTrouble);
      }
    }
  }

  /** YARN and HDFS may know a host in different domains, as where it is on two networks. */
  private boolean isKept(String host) {
    return choices.keep().test(host) || dataNodes.contains(HostNames.withoutDomain(host));
  }

  /**
   * Returns this loop's hosts that do no work and may still cost money: those that never joined,
   * and those that it ordered or marked, and that have vanished.
   */
  private List<String> abandoned(Hosts hosts, long now) {
    hosts.marked(Mark.AUTOSCALE).stream()
        .filter(host -> !state.leaving.containsKey(host) && !state.orders.containsKey(host))
        .forEach(host -> state.known.putIfAbsent(host, State.NOT_YET));
    state.known.replaceAll(
        (host, since) -> hosts.has(host) ? State.NOT_YET : since == State.NOT_YET ? now : since);
    if (isSoonAfterTakeover(now) || !hdfsTrouble.isEmpty()) {
      return List.of();
    }
    List<String> abandoned = new ArrayList<>();
    for (String name : orders.overdue(hosts, now)) {
      if (mayRemove(name, hosts)) {
        abandoned.add(name);
      } else {
        state.orders.remove(name);
      }
    }
    new LinkedHashMap<>(state.known)
        .forEach(
            (host, since) -> {
              if (since == State.NOT_YET
                  || state.leaving.containsKey(host)
                  || now - since < (hosts.gone().contains(host) ? RETURN_MILLIS : ABSENT_MILLIS)) {
                return;
              }
              if (isOwn(host, hosts) && mayRemove(host, hosts)) {
                abandoned.add(host);
              } else if (hosts.markOf(host) != Mark.OPERATOR) {
                state.known.remove(host);
                state.ordered.remove(host);
              }
            });
    return abandoned;
  }

  private boolean isOwn(String host, Hosts hosts) {
    return state.ordered.containsKey(host) || hosts.markOf(host) == Mark.AUTOSCALE;
  }

  private boolean mayRemove(String host, Hosts hosts) {
    return HostNames.isPlain(host) && !isKept(host) && hosts.markOf(host) != Mark.OPERATOR;
  }

  /** A kind that cannot be had just now must not use up the room under the most hosts. */
  private Advice adviceToFollow(Hosts hosts, long now) {
    Advice advice = hosts.advice();
    Map<HostKind, Long> add = new LinkedHashMap<>(advice.add());
    add.keySet().removeIf(kind -> !orders.mayOrder(kind, now));
    // A host that was marked before it came to be kept is put back in use.
    Map<String, HostKind> unmark = new LinkedHashMap<>(advice.unmark());
    hosts.marked(Mark.AUTOSCALE).stream()
        .filter(host -> isKept(host) && !state.leaving.containsKey(host))
        .forEach(host -> unmark.put(host, HostKind.ANY));
    return hdfsTrouble.isEmpty()
        ? new Advice(add, unmark, advice.mark(), advice.remove())
        : new Advice(add, unmark, Map.of(), Set.of());
  }

  private Fleet fleet(Hosts hosts) {
    Set<String> all = new TreeSet<>(hosts.present().keySet());
    // The host of an order may be here already, still without its label.
    all.removeAll(state.orders.keySet());
    Set<String> working = new TreeSet<>(hosts.inService());
    working.retainAll(all);
    Set<String> inUse = new TreeSet<>(working);
    inUse.removeIf(
        host ->
            !mayRemove(host, hosts)
                || hosts.markOf(host) != Mark.NONE
                || state.leaving.containsKey(host));
    Set<String> marked = hosts.marked(Mark.AUTOSCALE);
    marked.removeIf(
        host -> state.leaving.containsKey(host) || !(all.contains(host) || isKept(host)));
    working.removeAll(marked);
    all.addAll(marked);
    all.addAll(removals.pending());
    state.ordered.keySet().stream()
        .filter(host -> !state.leaving.containsKey(host))
        .forEach(all::add);
    return new Fleet(
        inUse,
        marked,
        working.size() - inUse.size(),
        all.size() - working.size() - marked.size(),
        orders.booting());
  }

  private boolean announce(String step, Collection<String> hosts) {
    if (!hosts.isEmpty()) {
      log.accept(step + " " + String.join(" ", hosts));
    }
    return !hosts.isEmpty();
  }

  /** Logs what lasts only when it begins. */
  private void remark(String text) {
    if (!text.equals(remark) && !text.isEmpty()) {
      log.accept(text);
    }
    remark = text;
  }
}
