package io.heddle.tools.autoscale;

import io.heddle.tools.autoscale.Cluster.Step;
import io.heddle.tools.autoscale.Hosts.Mark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Hosts from their decommissioning until they are forgotten. Each keeps its mark all the while, so
 * that it takes no work even if something starts its NodeManager again.
 */
final class Removals {
  /** A machine may outlive the command that removes it. Its mark stays for so long after that. */
  static final long MARKED_MILLIS = Duration.ofMinutes(1).toMillis();

  /** How long a NodeManager gets to shut down before its host is removed. */
  private static final long SHUTDOWN_MILLIS = Duration.ofSeconds(10).toMillis();

  /** The command may well fail for a host that never joined, since there may be none. */
  private static final int TRIES_IF_NEVER_JOINED = 3;

  private static final int MOST_CALLS = 10;

  private record Call(List<String> hosts, Program.Run run) {}

  private final State state;
  private final Runnable save;
  private final Cluster cluster;
  private final Program remove;
  private final Consumer<String> log;
  private final List<Call> calls = new ArrayList<>();
  private final Retries<String> retries = new Retries<>();
  private final Map<String, Long> shutdownBy = new HashMap<>();

  Removals(State state, Runnable save, Cluster cluster, Program remove, Consumer<String> log) {
    this.state = state;
    this.save = save;
    this.cluster = cluster;
    this.remove = remove;
    this.log = log;
  }

  boolean isRunning() {
    return !calls.isEmpty();
  }

  /** Whether a host's command is put off until its NodeManager has shut down. */
  boolean awaitsShutdown(Hosts hosts, long now) {
    return pending().stream().anyMatch(host -> !isShutDown(host, hosts, now));
  }

  private boolean isShutDown(String host, Hosts hosts, long now) {
    return !hosts.has(host) || now >= shutdownBy.getOrDefault(host, now);
  }

  /** The hosts for which the command has yet to succeed. */
  List<String> pending() {
    return state.leaving.keySet().stream().filter(host -> !isRemoved(host)).toList();
  }

  private boolean isRemoved(String host) {
    return state.leaving.getOrDefault(host, State.NOT_YET) != State.NOT_YET;
  }

  /** Returns the hosts that the ResourceManager has let go. */
  List<String> begin(Collection<String> going, Hosts hosts, long now) {
    List<String> begun = decommission(going, hosts);
    for (String host : begun) {
      state.orders.remove(host);
      state.leaving.put(host, State.NOT_YET);
      shutdownBy.put(host, now + SHUTDOWN_MILLIS);
    }
    return begun;
  }

  /** The ResourceManager has the last word, so an old look cannot cost a container. */
  private List<String> decommission(Collection<String> going, Hosts hosts) {
    cluster.take(
        Step.MARK, going.stream().filter(host -> hosts.markOf(host) == Mark.NONE).toList());
    return cluster.take(Step.DECOMMISSION, going);
  }

  /** Frees the names of the hosts that were removed a while ago. */
  void release(long now) {
    List<String> over =
        state.leaving.entrySet().stream()
            .filter(host -> isRemoved(host.getKey()) && now - host.getValue() >= MARKED_MILLIS)
            .map(Map.Entry::getKey)
            .toList();
    cluster.take(Step.UNMARK, over);
    over.forEach(this::forget);
  }

  /** Takes each host that has yet to be removed its next step. */
  void proceed(Hosts hosts, Predicate<String> isKept, long now) {
    List<String> due = new ArrayList<>();
    for (String host : pending()) {
      if (calls.stream().anyMatch(call -> call.hosts().contains(host))) {
        continue;
      }
      Mark mark = hosts.markOf(host);
      boolean shutDown = isShutDown(host, hosts, now);
      if (mark != Mark.AUTOSCALE && (mark != Mark.NONE || hosts.has(host))) {
        spare(host, "it no longer has this loop's mark");
      } else if (isKept.test(host)) {
        spare(host, "it has a DataNode, or --keep names it");
      } else if (shutDown && hosts.has(host) && hosts.advice().unmark().containsKey(host)) {
        spare(host, "it runs again, and is needed");
      } else if (shutDown && retries.isDue(host, now)) {
        due.add(host);
      }
    }
    List<String> confirmed = decommission(due, hosts);
    due.stream()
        .filter(host -> !confirmed.contains(host))
        .forEach(host -> spare(host, "it is in use again"));
    // After a failure each host has a call of its own, so that one cannot hold up the others.
    start(confirmed.stream().filter(host -> retries.failures(host) == 0).toList());
    confirmed.stream()
        .filter(host -> retries.failures(host) > 0)
        .forEach(host -> start(List.of(host)));
  }

  private void start(List<String> hosts) {
    if (!hosts.isEmpty() && calls.size() < MOST_CALLS) {
      save.run();
      log.accept("remove " + String.join(" ", hosts));
      calls.add(new Call(hosts, remove.start(hosts, Map.of())));
    }
  }

  /** Notes the commands that have ended. Returns whether all of those succeeded. */
  boolean poll(long now) {
    boolean succeeded = true;
    for (Call call : List.copyOf(calls)) {
      Program.End end = call.run().poll().orElse(null);
      if (end == null) {
        continue;
      }
      calls.remove(call);
      if (end.result() == Program.Result.SUCCEEDED) {
        call.hosts().forEach(host -> state.leaving.put(host, now));
      } else {
        succeeded = false;
        log.accept("the remove command for " + String.join(" ", call.hosts()) + " " + end.cause());
        call.hosts().forEach(host -> failed(host, now));
      }
    }
    return succeeded;
  }

  private void failed(String host, long now) {
    retries.failed(host, now);
    if (!state.known.containsKey(host) && retries.failures(host) >= TRIES_IF_NEVER_JOINED) {
      log.accept(host + " never joined and cannot be removed; see that no such machine is left");
      state.leaving.put(host, now);
    }
  }

  private void spare(String host, String why) {
    log.accept(host + " is not removed: " + why);
    state.leaving.remove(host);
    retries.forget(host);
    shutdownBy.remove(host);
  }

  private void forget(String host) {
    List.of(state.leaving, state.known, state.ordered, shutdownBy).forEach(map -> map.remove(host));
    retries.forget(host);
  }
}
