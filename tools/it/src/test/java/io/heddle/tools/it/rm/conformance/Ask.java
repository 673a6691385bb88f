package io.heddle.tools.it.rm.conformance;

import io.heddle.tools.cluster.sim.SimRacks;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** An ask for {@code count} containers of one size, with the host and rack lines that it needs. */
record Ask(
    int count,
    int gb,
    int vcores,
    int priority,
    @Nullable String label,
    List<String> hosts,
    boolean strict,
    ExecutionType type) {

  static Ask of(int count, int gb) {
    return new Ask(count, gb, 1, 1, null, List.of(), false, ExecutionType.GUARANTEED);
  }

  Ask vcores(int wanted) {
    return new Ask(count, gb, wanted, priority, label, hosts, strict, type);
  }

  Ask priority(int wanted) {
    return new Ask(count, gb, vcores, wanted, label, hosts, strict, type);
  }

  Ask label(String wanted) {
    return new Ask(count, gb, vcores, priority, wanted, hosts, strict, type);
  }

  Ask preferring(String... wanted) {
    return new Ask(count, gb, vcores, priority, label, List.of(wanted), false, type);
  }

  Ask onlyOn(String... wanted) {
    return new Ask(count, gb, vcores, priority, label, List.of(wanted), true, type);
  }

  Ask opportunistic() {
    return new Ask(count, gb, vcores, priority, label, hosts, strict, ExecutionType.OPPORTUNISTIC);
  }

  Ask cancelled() {
    return new Ask(0, gb, vcores, priority, label, hosts, strict, type);
  }

  /** New records each time, because the RM in this JVM keeps and changes them. */
  List<ResourceRequest> requests(long id) {
    List<ResourceRequest> requests = new ArrayList<>();
    hosts.forEach(host -> requests.add(line(id, host, true)));
    hosts.stream()
        .map(SimRacks::rackOf)
        .distinct()
        .forEach(rack -> requests.add(line(id, rack, !strict)));
    ResourceRequest anywhere = line(id, ResourceRequest.ANY, !strict);
    anywhere.setNodeLabelExpression(label);
    requests.add(anywhere);
    return requests;
  }

  private ResourceRequest line(long id, String place, boolean relax) {
    return ResourceRequest.newBuilder()
        .allocationRequestId(id)
        .priority(Priority.newInstance(priority))
        .resourceName(place)
        .capability(Resource.newInstance(gb * 1024L, vcores))
        .numContainers(count)
        .relaxLocality(relax)
        .executionTypeRequest(ExecutionTypeRequest.newInstance(type, true))
        .build();
  }
}
