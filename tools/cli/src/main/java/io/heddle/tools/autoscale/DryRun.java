package io.heddle.tools.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A cluster that is only looked at. Every step seems to succeed. */
record DryRun(Cluster real) implements Cluster {
  /** In place of either command. */
  static final Program NOTHING = (hosts, environment) -> Optional::empty;

  @Override
  public Optional<Hosts> look() {
    return real.look();
  }

  @Override
  public JsonNode exchangeKinds(String loop, JsonNode kept) {
    return kept;
  }

  @Override
  public Set<String> dataNodes(Set<String> spare) {
    return real.dataNodes(spare);
  }

  @Override
  public List<String> take(Step step, Collection<String> hosts) {
    return List.copyOf(hosts);
  }
}
