package io.heddle.tools.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.remote.RmClient;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Whichever of a cluster's ResourceManagers is active. The first that answers names the others. */
final class RemoteCluster implements Cluster {
  private static final String MARKS = "heddle/marks";

  private final RmClient given;
  private final Set<String> addresses;
  private final DataNodes dataNodes;
  private RmClient active;

  /** Adds to {@code addresses} those that it learns. */
  RemoteCluster(RmClient given, Set<String> addresses, DataNodes dataNodes) {
    this.dataNodes = dataNodes;
    this.given = given;
    this.active = given;
    this.addresses = addresses;
    addresses.add(given.address().toString());
  }

  /** Fails unless a ResourceManager answers, and lets this user change hosts. */
  void requireAccess() {
    findActive().get(MARKS);
    active.post(MARKS, Map.of());
  }

  @Override
  public Optional<Hosts> look() {
    JsonNode list = findActive().get(MARKS);
    list.path("resourceManagers").forEach(address -> addresses.add(address.asText()));
    JsonNode advice = active.get("heddle/hosts");
    return advice.path("takenAt").asLong() < list.path("takenAt").asLong()
        ? Optional.empty()
        : Optional.of(Hosts.of(list, advice));
  }

  @Override
  public JsonNode exchangeKinds(String loop, JsonNode kept) {
    return findActive().post("heddle/kinds", Map.of("id", loop, "kinds", kept)).path("kinds");
  }

  @Override
  public Set<String> dataNodes(Set<String> spare) {
    return dataNodes.list(active, spare);
  }

  private RmClient findActive() {
    Set<URI> candidates = new LinkedHashSet<>(List.of(active.address(), given.address()));
    addresses.forEach(address -> candidates.add(URI.create(address)));
    List<String> failures = new ArrayList<>();
    for (URI address : candidates) {
      try {
        active = given.at(address).active();
        return active;
      } catch (ClusterException e) {
        failures.add(e.getMessage());
      }
    }
    throw new ClusterException(String.join("; ", failures));
  }

  @Override
  public List<String> take(Step step, Collection<String> hosts) {
    String name = step.name().toLowerCase(Locale.ROOT);
    List<String> done = new ArrayList<>();
    if (!hosts.isEmpty()) {
      active.post(MARKS, Map.of(name, hosts)).path(name).forEach(host -> done.add(host.asText()));
    }
    return done;
  }
}
