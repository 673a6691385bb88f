package io.heddle.rm.feature.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of the hosts that have left. A ResourceManager has nowhere to store them, so an
 * autoscaler keeps a copy for the next one. It needs no lock.
 */
final class GoneKinds {
  private static final int MOST = 256;

  /** With the racks that each was seen in, the longest gone first. */
  private final Map<HostKind, Set<String>> racks = new LinkedHashMap<>();

  private volatile @Nullable Resource largest;

  /** A host that leaves with the drain mark is taken to be an autoscaler's. */
  synchronized void add(HostKind kind, String rack, boolean marked) {
    Set<String> seenIn = racks.getOrDefault(kind, new TreeSet<>());
    seenIn.add(rack);
    racks.remove(kind);
    racks.put(kind, seenIn);
    trim();
    if (marked) {
      canBeOrdered(kind);
    }
  }

  /**
   * Takes in what an earlier call returned, and returns all that is known, as JSON. An entry that
   * this cluster cannot have, as for a resource type that it has dropped, is passed over.
   */
  synchronized List<Map<String, Object>> exchange(JsonNode kept) {
    for (JsonNode entry : kept) {
      HostKind kind = HostKind.read(entry);
      for (JsonNode rack : entry.path("racks")) {
        if (kind != null && rack.asText().startsWith("/")) {
          racks.computeIfAbsent(kind, none -> new TreeSet<>()).add(rack.asText());
        }
      }
      trim();
    }
    List<Map<String, Object>> all = new ArrayList<>();
    racks.forEach(
        (kind, seenIn) -> {
          canBeOrdered(kind);
          Map<String, Object> entry = kind.toJson();
          entry.put("racks", new ArrayList<>(seenIn));
          all.add(entry);
        });
    return all;
  }

  synchronized Map<HostKind, Set<String>> withRacks() {
    Map<HostKind, Set<String>> copy = new HashMap<>();
    racks.forEach((kind, seenIn) -> copy.put(kind, new TreeSet<>(seenIn)));
    return copy;
  }

  /** The most of each resource type that an autoscaler could bring back; null without one. */
  @Nullable Resource largest() {
    return largest;
  }

  private void canBeOrdered(HostKind kind) {
    Resource before = largest;
    largest = before == null ? kind.size : Resources.componentwiseMax(before, kind.size);
  }

  /** Hosts that each have an attribute of their own must not push a rare size out. */
  private void trim() {
    if (racks.size() > MOST) {
      Collection<List<HostKind>> alike =
          racks.keySet().stream()
              .collect(
                  Collectors.groupingBy(
                      kind -> kind.withOnly(name -> false),
                      LinkedHashMap::new,
                      Collectors.toList()))
              .values();
      racks.remove(Collections.max(alike, Comparator.comparingInt(List::size)).get(0));
    }
  }
}
