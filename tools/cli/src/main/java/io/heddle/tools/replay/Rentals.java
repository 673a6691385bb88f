package io.heddle.tools.replay;

import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which of a site's hosts are rented, and since when. Hosts are named by their positions. */
final class Rentals {
  private final List<Node> hosts;
  private final long bootMillis;
  private final Map<Integer, Long> orderedAt = new TreeMap<>();

  /** In the order in which they will be up. */
  private final Queue<Integer> booting = new ArrayDeque<>();

  private final List<Bill.Period> ended = new ArrayList<>();

  Rentals(List<Node> hosts, Duration bootTime) {
    this.hosts = hosts;
    this.bootMillis = bootTime.toMillis();
  }

  /** Rents a host that is up already. */
  void keep(int host) {
    orderedAt.put(host, 0L);
  }

  /** Orders the cheapest host of a size that is to be had. */
  void order(Size size, long now) {
    int cheapest =
        IntStream.range(0, hosts.size())
            .filter(host -> !orderedAt.containsKey(host) && hosts.get(host).size().equals(size))
            .boxed()
            .min(Comparator.comparingDouble(host -> hosts.get(host).price().orElse(0)))
            .orElseThrow();
    orderedAt.put(cheapest, now);
    booting.add(cheapest);
  }

  Stream<Size> booting() {
    return booting.stream().map(host -> hosts.get(host).size());
  }

  /** Returns when the next host will be up, or {@link Heartbeats#NEVER}. */
  long nextBoot() {
    return booting.isEmpty()
        ? Heartbeats.NEVER
        : Objects.requireNonNull(orderedAt.get(booting.element())) + bootMillis;
  }

  /** Returns the host that {@link #nextBoot} has announced. */
  int booted() {
    return booting.remove();
  }

  void giveBack(int host, long now) {
    long from = Objects.requireNonNull(orderedAt.remove(host));
    ended.add(new Bill.Period(hosts.get(host).host(), from, now));
  }

  int count() {
    return orderedAt.size();
  }

  /** Returns all periods of rent, with those that go on cut off. */
  List<Bill.Period> until(long end) {
    List<Bill.Period> all = new ArrayList<>(ended);
    orderedAt.forEach((host, from) -> all.add(new Bill.Period(hosts.get(host).host(), from, end)));
    return all;
  }
}
