package io.heddle.tools.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The ResourceManager, as the loop sees it. Each call may throw a {@code ClusterException}. */
interface Cluster {
  /** What the ResourceManager does to a host. It does none to a host that an operator marked. */
  enum Step {
    MARK,
    UNMARK,
    /** Refused unless the host has the loop's mark, and no container. */
    DECOMMISSION
  }

  /** Empty if the advice is an old one, which might not know of the latest changes. */
  Optional<Hosts> look();

  /**
   * Tells it of kinds of host that it may have forgotten, and returns all that have gone. It
   * refuses a loop while an earlier one is at work.
   */
  JsonNode exchangeKinds(String loop, JsonNode kept);

  /** See {@link DataNodes#list}. */
  Set<String> dataNodes(Set<String> spare);

  /** Returns the hosts to which the step applied. */
  List<String> take(Step step, Collection<String> hosts);
}
