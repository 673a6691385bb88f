package io.heddle.rm.web;

import com.fasterxml.jackson.core.JsonGenerator;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.TrackedNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.jspecify.annotations.Nullable;

/** One node at one moment, as a row of the node map. It is read without the scheduler's lock. */
final class NodeRow {
  /** Amounts are lists with one number for each resource type; what is measured has two. */
  static List<String> columns(Collection<String> ofFeatures) {
    List<String> columns =
        new ArrayList<>(
            Arrays.asList(
                "name",
                "rack",
                "partition",
                "state",
                "containers",
                "total",
                "allocated",
                "reserved"));
    columns.addAll(ofFeatures);
    columns.add("measured");
    return columns;
  }

  final String host;

  /** Whether nothing would be lost with the node: no container, reservation or shuffle data. */
  final boolean idle;

  private final TrackedNode tracked;
  private final String state;
  private final int containers;
  private final @Nullable Resource reserved;

  NodeRow(TrackedNode tracked, long now) {
    RMNode reported = tracked.node.getRMNode();
    RMContainer reservation = tracked.node.getReservedContainer();
    OpportunisticContainersStatus status = reported.getOpportunisticContainersStatus();
    this.tracked = tracked;
    this.host = tracked.host();
    this.reserved = reservation == null ? null : reservation.getReservedResource();
    this.containers =
        tracked.node.getNumContainers()
            + (status == null
                ? 0
                : status.getRunningOpportContainers() + status.getQueuedOpportContainers());
    if (tracked.isLive(now)) {
      state = "running";
    } else {
      state = reported.getState() == NodeState.DECOMMISSIONING ? "decommissioning" : "silent";
    }
    this.idle =
        state.equals("running")
            && containers == 0
            && reserved == null
            && reported.getRunningApps().isEmpty();
  }

  /** Takes whether all the nodes on its host are idle. */
  void write(
      JsonGenerator json,
      Collection<Function<TrackedNode, Resource>> ofFeatures,
      int types,
      boolean hostIsEmpty)
      throws IOException {
    json.writeStartArray();
    json.writeString(tracked.node.getNodeID().toString());
    json.writeString(tracked.rack());
    json.writeString(tracked.node.getPartition());
    json.writeString(hostIsEmpty ? "empty" : state);
    json.writeNumber(containers);
    write(json, tracked.ownSize(), types);
    write(json, tracked.node.getAllocatedResource(), types);
    write(json, reserved, types);
    for (Function<TrackedNode, Resource> column : ofFeatures) {
      Resource amount = column.apply(tracked);
      write(json, Amounts.isAnyAboveZero(amount) ? amount : null, types);
    }
    writeMeasured(json);
    json.writeEndArray();
  }

  /** A NodeManager that does not monitor its containers reports that they use no memory. */
  private void writeMeasured(JsonGenerator json) throws IOException {
    ResourceUtilization used = tracked.node.getAggregatedContainersUtilization();
    if (used == null || (used.getPhysicalMemory() <= 0 && containers > 0)) {
      json.writeNull();
    } else {
      json.writeStartArray();
      json.writeNumber(used.getPhysicalMemory());
      json.writeNumber(BigDecimal.valueOf(Math.round(Math.max(0, used.getCPU()) * 10), 1));
      json.writeEndArray();
    }
  }

  private static void write(JsonGenerator json, @Nullable Resource amounts, int types)
      throws IOException {
    if (amounts == null) {
      json.writeNull();
    } else {
      json.writeArray(Amounts.toArray(amounts, types), 0, types);
    }
  }
}
