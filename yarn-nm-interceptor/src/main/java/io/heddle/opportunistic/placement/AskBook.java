package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** One attempt's opportunistic asks that are not yet answered, most urgent first. Immutable. */
@InterfaceAudience.Private
public final class AskBook {
  public static final AskBook EMPTY = new AskBook(new TreeMap<>());

  /** The most host, rack and {@code *} asks that an attempt may have waiting. */
  public static final int MAX_ASKS = 100_000;

  // Books share the requests that they have in common, so a request is copied before any change.
  private final SortedMap<AskKey, Request> requests;
  private final long waiting;

  private AskBook(SortedMap<AskKey, Request> requests) {
    this.requests = requests;
    long sum = 0;
    for (Request request : requests.values()) {
      Ask total = request.total();
      sum += total == null ? 0 : total.count;
    }
    this.waiting = sum;
  }

  /**
   * The book after an AM's asks, each of which replaces the count at its place. A zero at {@code *}
   * cancels the whole request.
   */
  public AskBook with(List<Ask> asks) {
    if (asks.isEmpty()) {
      return this;
    }
    Map<AskKey, Request> changed = new HashMap<>();
    Set<AskKey> totalRestated = new HashSet<>();
    for (Ask ask : asks) {
      changed.computeIfAbsent(ask.key, this::copyOf).set(ask);
      if (ask.isAnywhere()) {
        totalRestated.add(ask.key);
      }
    }
    SortedMap<AskKey, Request> next = merge(changed);
    for (AskKey key : totalRestated) {
      next.computeIfPresent(key, (unused, request) -> request.total() == null ? null : request);
    }
    if (count(next) > MAX_ASKS) {
      // The hosts of a filled request are kept, since an AM may raise its total alone, but not at
      // the cost of asks that still wait.
      next.values().removeIf(request -> request.total() == null);
    }
    return new AskBook(next);
  }

  /** The book after containers were granted. */
  public AskBook less(List<Grant> grants) {
    if (grants.isEmpty()) {
      return this;
    }
    Map<AskKey, Request> changed = new HashMap<>();
    for (Grant grant : grants) {
      changed.computeIfAbsent(grant.key, this::copyOf).take(grant.nodeName, grant.rack);
    }
    return new AskBook(merge(changed));
  }

  /** The number of containers wanted. */
  public long waiting() {
    return waiting;
  }

  /** The number of asks held. */
  public int size() {
    return count(requests);
  }

  /** Every ask held. */
  public List<Ask> asks() {
    List<Ask> asks = new ArrayList<>();
    requests.values().forEach(request -> asks.addAll(request.asks()));
    return asks;
  }

  /** The {@code *} asks of the most urgent requests. */
  public List<Ask> totals(int limit) {
    return requests.values().stream()
        .map(Request::total)
        .filter(Objects::nonNull)
        .limit(limit)
        .collect(Collectors.toList());
  }

  /**
   * The hosts and racks whose load is worth knowing. Where there are too many, chance picks, so
   * that each gets its turn.
   */
  public List<String> wantedPlaces(int limit, Random random) {
    Set<String> wanted = new LinkedHashSet<>();
    for (Request request : requests.values()) {
      if (request.total() != null) {
        for (Ask ask : request.asks()) {
          // A strict rack is only a cap on its hosts.
          if (!ask.isAnywhere() && (ask.relaxLocality || !ask.place.startsWith("/"))) {
            wanted.add(ask.place);
          }
        }
      }
    }
    List<String> places = new ArrayList<>(wanted);
    Collections.shuffle(places, random);
    return places.subList(0, Math.min(limit, places.size()));
  }

  /** A request for the caller to change. */
  Request copyOf(AskKey key) {
    Request request = requests.get(key);
    return request == null ? new Request() : new Request(request);
  }

  private SortedMap<AskKey, Request> merge(Map<AskKey, Request> changed) {
    SortedMap<AskKey, Request> next = new TreeMap<>(requests);
    changed.forEach(
        (key, request) -> {
          if (request.asks().isEmpty()) {
            next.remove(key);
          } else {
            next.put(key, request);
          }
        });
    return next;
  }

  private static int count(Map<AskKey, Request> requests) {
    return requests.values().stream().mapToInt(request -> request.asks().size()).sum();
  }
}
