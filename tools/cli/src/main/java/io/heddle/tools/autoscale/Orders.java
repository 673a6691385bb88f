package io.heddle.tools.autoscale;

import static java.util.stream.Collectors.joining;

import io.heddle.tools.autoscale.State.Order;
import io.heddle.tools.scaling.HostKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Hosts from their order until they join. An order is saved before its command starts, and stands
 * unless the command says that it failed. So whatever is killed in between, none is made twice. An
 * order that has failed is not waited for, but is cleared away like any whose host never joins.
 */
final class Orders {
  /** A name that has failed so often may be a dead machine's, and the others come first. */
  private static final int TRIES_PER_NAME = 2;

  private record Call(HostKind kind, List<String> names, Program.Run run) {}

  private final State state;
  private final Runnable save;
  private final Program add;
  private final HostNames names;
  private final Duration bootTimeout;
  private final Consumer<String> log;
  private final List<Call> calls = new ArrayList<>();
  private final Retries<HostKind> retries = new Retries<>();
  private final Map<String, Integer> failuresByName = new HashMap<>();

  Orders(
      State state,
      Runnable save,
      Program add,
      HostNames names,
      Duration bootTimeout,
      Consumer<String> log) {
    this.state = state;
    this.save = save;
    this.add = add;
    this.names = names;
    this.bootTimeout = bootTimeout;
    this.log = log;
  }

  boolean isRunning() {
    return !calls.isEmpty();
  }

  /** Whether the command has not lately failed for this kind. */
  boolean mayOrder(HostKind kind, long now) {
    return retries.isDue(kind, now);
  }

  List<HostKind> booting() {
    return state.orders.values().stream()
        .filter(order -> !order.failed())
        .map(Order::kind)
        .toList();
  }

  /**
   * Runs the command once for each kind. After a failure it gets one name, since a provider may
   * have some hosts left and not all. Hosts for which no name is free wait for a later look.
   */
  void place(List<HostKind> wanted, Hosts hosts, long now) {
    for (HostKind kind : new LinkedHashSet<>(wanted)) {
      List<String> batch =
          names.free(taken(hosts)).stream()
              .sorted(
                  Comparator.comparing(
                      name -> failuresByName.getOrDefault(name, 0) / TRIES_PER_NAME))
              .limit(retries.failures(kind) > 0 ? 1 : Collections.frequency(wanted, kind))
              .toList();
      if (batch.isEmpty() || !mayOrder(kind, now)) {
        continue;
      }
      Map<String, Order> before = new HashMap<>(state.orders);
      batch.forEach(name -> state.orders.put(name, new Order(kind, now, false)));
      try {
        save.run();
      } catch (RuntimeException e) {
        state.orders.clear();
        state.orders.putAll(before);
        throw e;
      }
      Map<String, String> environment = environment(kind, batch.size());
      log.accept("add " + String.join(" ", batch) + describe(environment));
      calls.add(new Call(kind, batch, add.start(batch, environment)));
    }
  }

  private Set<String> taken(Hosts hosts) {
    Set<String> taken = new HashSet<>(state.ordered.values());
    List.of(hosts.present(), hosts.marks(), state.known, state.leaving)
        .forEach(byHost -> taken.addAll(byHost.keySet()));
    state.orders.entrySet().stream()
        .filter(order -> !order.getValue().failed())
        .forEach(order -> taken.add(order.getKey()));
    return taken;
  }

  private static Map<String, String> environment(HostKind kind, int count) {
    return Map.of(
        "HEDDLE_COUNT", Integer.toString(count),
        "HEDDLE_PARTITION", kind.partition(),
        "HEDDLE_SIZE", pairs(kind.size()),
        "HEDDLE_ATTRIBUTES", pairs(kind.attributes()),
        "HEDDLE_RACK", kind.rack());
  }

  private static String pairs(Map<String, ?> values) {
    return new TreeMap<>(values).entrySet().stream().map(Object::toString).collect(joining(","));
  }

  private static String describe(Map<String, String> environment) {
    Map<String, String> given = new TreeMap<>(environment);
    given.values().removeIf(String::isEmpty);
    return given.entrySet().stream().map(Object::toString).collect(joining(" ", ", with ", ""));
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
      String what = "the add command for " + String.join(" ", call.names()) + " " + end.cause();
      switch (end.result()) {
        case SUCCEEDED -> retries.forget(call.kind());
        case KILLED -> log.accept(what + "; the order stands until --boot-timeout has passed");
        case FAILED -> {
          for (String name : call.names()) {
            state.orders.computeIfPresent(
                name, (same, order) -> new Order(order.kind(), now, true));
            failuresByName.merge(name, 1, Integer::sum);
          }
          retries.failed(call.kind(), now);
          log.accept(what + "; it will be tried again");
        }
      }
      succeeded &= end.result() == Program.Result.SUCCEEDED;
    }
    return succeeded;
  }

  /**
   * Ends the orders whose hosts have joined: under the name that was ordered, or, where the
   * provider chooses names, as any new host. It must have its label and attributes, since until
   * then the advice goes on asking for one.
   */
  void noteArrivals(Hosts hosts) {
    Set<String> fresh = new TreeSet<>(hosts.present().keySet());
    fresh.removeAll(state.known.keySet());
    fresh.removeAll(state.leaving.keySet());
    Set<String> unnamed = new TreeSet<>(state.orders.keySet());
    for (String name : List.copyOf(unnamed)) {
      Optional<String> host = hostNamed(name, fresh);
      if (host.isPresent()) {
        fresh.remove(host.get());
        unnamed.remove(name);
        arrive(name, host.get(), hosts);
      }
    }
    // Standing orders choose first: the most particular, and of like ones the oldest.
    state.orders.entrySet().stream()
        .filter(order -> unnamed.contains(order.getKey()))
        .sorted(
            Map.Entry.comparingByValue(
                Comparator.comparing(Order::failed)
                    .thenComparingInt(
                        order -> -order.kind().size().size() - order.kind().attributes().size())
                    .thenComparingLong(Order::at)))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(
            name ->
                fresh.stream()
                    .filter(host -> arrive(name, host, hosts))
                    .findFirst()
                    .ifPresent(fresh::remove));
    if (state.orders.isEmpty()) {
      hosts.present().keySet().forEach(host -> state.known.putIfAbsent(host, State.NOT_YET));
    }
  }

  private static Optional<String> hostNamed(String name, Set<String> hosts) {
    String wanted = name.toLowerCase(Locale.ROOT);
    return hosts.stream().filter(host -> HostNames.spellings(host).contains(wanted)).findFirst();
  }

  private boolean arrive(String name, String host, Hosts hosts) {
    Order order = state.orders.get(name);
    HostKind kind = hosts.present().get(host);
    if (order == null || kind == null || !fills(order.kind(), kind, hosts.busy().contains(host))) {
      return false;
    }
    join(name, host);
    log.accept(host + " has joined" + (host.equals(name) ? "" : ", for the order of " + name));
    return true;
  }

  /** A host with other attributes than were ordered has shown its worth once it gets work. */
  private static boolean fills(HostKind ordered, HostKind host, boolean busy) {
    return ordered.equals(HostKind.ANY)
        || host.standsInFor(ordered)
        || (busy && host.partition().equals(ordered.partition()));
  }

  private void join(String name, String host) {
    state.orders.remove(name);
    failuresByName.remove(name);
    state.ordered.put(host, name);
    state.known.put(host, State.NOT_YET);
  }

  /** Returns the names whose hosts have had their time to join, and have not. */
  List<String> overdue(Hosts hosts, long now) {
    List<String> overdue = new ArrayList<>();
    new TreeMap<>(state.orders)
        .forEach(
            (name, order) -> {
              if (now - order.at() < bootTimeout.toMillis()
                  || calls.stream().anyMatch(call -> call.names().contains(name))) {
                return;
              }
              Optional<String> host = hostNamed(name, hosts.present().keySet());
              if (host.isPresent()) {
                join(name, host.get());
                log.accept(host.get() + " has joined, but is not of the kind that was ordered");
              } else {
                overdue.add(name);
                failuresByName.merge(name, TRIES_PER_NAME, Math::max);
              }
            });
    return overdue;
  }
}
