package io.heddle.tools.replay;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.TreeMap;

/** The hours for which hosts count, by kind and over time. */
public final class Bill {
  private final Map<HostType, Double> hoursByKind = new LinkedHashMap<>();
  private final HostCount hosts = new HostCount();

  /** One unbroken time for which a host counts, in milliseconds from the history's start. */
  public record Period(String host, long from, long to) {}

  Bill(List<Period> periods, Site site) {
    Map<String, HostType> kinds = HostType.ofEach(site.nodes());
    kinds.values().forEach(kind -> hoursByKind.put(kind, 0.0));
    Map<Long, Long> changes = new TreeMap<>();
    for (Period period : periods) {
      double hours = (period.to() - period.from()) / HostCount.MILLIS_PER_HOUR;
      hoursByKind.merge(Objects.requireNonNull(kinds.get(period.host())), hours, Double::sum);
      changes.merge(period.from(), 1L, Long::sum);
      changes.merge(period.to(), -1L, Long::sum);
    }
    long count = 0;
    for (Map.Entry<Long, Long> change : changes.entrySet()) {
      count += change.getValue();
      hosts.set(change.getKey(), count);
    }
  }

  public HostCount hosts() {
    return hosts;
  }

  public double hours() {
    return hosts.hours();
  }

  /** Has every kind of the site, in the order of its nodes. */
  public Map<HostType, Double> hoursByKind() {
    return Collections.unmodifiableMap(hoursByKind);
  }

  /** Returns the money, if the hosts have prices. */
  public OptionalDouble cost() {
    double cost = 0;
    for (Map.Entry<HostType, Double> kind : hoursByKind.entrySet()) {
      if (kind.getKey().price().isEmpty()) {
        return OptionalDouble.empty();
      }
      cost += kind.getKey().price().getAsDouble() * kind.getValue();
    }
    return OptionalDouble.of(cost);
  }

  /** Returns what bills are compared by: the money if it is known, and otherwise the hours. */
  public double amount() {
    return cost().orElseGet(this::hours);
  }
}
