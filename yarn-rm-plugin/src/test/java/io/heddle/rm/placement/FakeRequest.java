package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** An ask, written as its places: {@code "a1 /a! *"}. A {@code !} means that it does not relax. */
final class FakeRequest implements Request {
  final Map<String, Boolean> relaxes = new LinkedHashMap<>(Map.of(ANYWHERE, true));
  final Set<String> blacklist = new HashSet<>();
  final Set<String> unmet = new HashSet<>();
  final Map<String, Integer> placed = new HashMap<>();
  final long[] size;
  int wanted = 1;
  int reservations;
  int applicationReservations;
  String partition = "";
  String updatedOn;
  final AskState state = new AskState();
  boolean master;

  FakeRequest(long gb, String places) {
    size = new long[] {gb};
    for (String place : places.split(" +")) {
      relaxes.put(place.replace("!", ""), !place.endsWith("!"));
    }
  }

  @Override
  public String application() {
    return "application_1_0001";
  }

  @Override
  public String user() {
    return "user";
  }

  @Override
  public String queue() {
    return "root.default";
  }

  @Override
  public boolean isMaster() {
    return master;
  }

  @Override
  public long amount(String type) {
    return size[0];
  }

  @Override
  public long[] size() {
    return size;
  }

  @Override
  public int wanted() {
    return wanted;
  }

  @Override
  public String partition() {
    return partition;
  }

  @Override
  public Collection<String> places() {
    return relaxes.keySet();
  }

  @Override
  public boolean wants(String place) {
    return relaxes.containsKey(place);
  }

  @Override
  public boolean relaxesTo(String place) {
    return relaxes.getOrDefault(place, true);
  }

  @Override
  public boolean hasBlacklisted(String place) {
    return blacklist.contains(place);
  }

  @Override
  public boolean meetsConstraints(Candidate node) {
    return !unmet.contains(node.name());
  }

  @Override
  public boolean isConstrained() {
    return !unmet.isEmpty();
  }

  @Override
  public boolean isUpdate() {
    return updatedOn != null;
  }

  @Override
  public boolean runsElsewhere(Candidate node) {
    return !node.name().equals(updatedOn);
  }

  @Override
  public int reservations() {
    return reservations;
  }

  @Override
  public int applicationReservations() {
    return applicationReservations;
  }

  @Override
  public int containersOnHost(NodeView node) {
    return placed.getOrDefault(node.host(), 0);
  }

  @Override
  public AskState state() {
    return state;
  }

  @Override
  public int containersInRack(NodeView node) {
    return placed.entrySet().stream()
        .filter(host -> node.rack().equals("/" + host.getKey().charAt(0)))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }
}
