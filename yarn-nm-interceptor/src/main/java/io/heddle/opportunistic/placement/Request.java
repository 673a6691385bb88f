package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.Ask;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The asks that share a key. Their counts are caps and their locality flags close levels, as for
 * guaranteed asks: a strict {@code *} rules out racks that are not named, and a strict rack its
 * hosts that are not named.
 */
final class Request {
  private final Map<String, Ask> byPlace;

  Request() {
    byPlace = new LinkedHashMap<>();
  }

  Request(Request other) {
    byPlace = new LinkedHashMap<>(other.byPlace);
  }

  void set(Ask ask) {
    if (ask.count > 0) {
      byPlace.put(ask.place, ask);
    } else {
      byPlace.remove(ask.place);
    }
  }

  /** The {@code *} ask, or null when no container is wanted. */
  @Nullable Ask total() {
    return byPlace.get(Ask.ANYWHERE);
  }

  Collection<Ask> asks() {
    return byPlace.values();
  }

  Locality localityOf(String nodeName, String rackName) {
    Ask total = total();
    if (total == null) {
      return Locality.EXCLUDED;
    }
    Ask rack = byPlace.get(rackName);
    if (rack == null && !total.relaxLocality) {
      return Locality.EXCLUDED;
    }
    if (byPlace.containsKey(nodeName)) {
      return Locality.HOST;
    }
    if (rack == null) {
      return Locality.ANYWHERE;
    }
    return rack.relaxLocality ? Locality.RACK : Locality.EXCLUDED;
  }

  /** Counts one container against its host, its rack and the total. */
  void take(String nodeName, String rackName) {
    for (String place : new String[] {nodeName, rackName, Ask.ANYWHERE}) {
      byPlace.computeIfPresent(place, (unused, ask) -> ask.count > 1 ? ask.lessOne() : null);
    }
  }
}
