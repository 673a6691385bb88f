package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.Racks;
import io.heddle.am.internal.plan.Tally;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** An earlier attempt's containers that wait for their group, or for their rack to be known. */
final class Survivors {
  /** Where they are. Groups with shared caps leave them those places. */
  final Tally places;

  private final Map<ContainerId, Grant> grants = new LinkedHashMap<>();

  Survivors(Racks racks) {
    this.places = new Tally(racks);
  }

  List<Grant> all() {
    return new ArrayList<>(grants.values());
  }

  boolean contains(ContainerId id) {
    return grants.containsKey(id);
  }

  void add(Grant grant) {
    grants.put(grant.id, grant);
    places.add(grant.host, 1);
  }

  boolean remove(ContainerId id) {
    Grant grant = grants.remove(id);
    if (grant != null) {
      places.add(grant.host, -1);
    }
    return grant != null;
  }
}
