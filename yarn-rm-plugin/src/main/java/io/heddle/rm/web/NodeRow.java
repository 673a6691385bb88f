package io.heddle.rm.web;

import com.fasterxml.jackson.core.JsonGenerator;
import io.heddle.rm.nodes.AbsentNode;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.Words;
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
import org.apache.hadoop.yarn.util.resource.Resources;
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
    columns.add("reason");
    return columns;
  }

  final String host;

  /** Whether nothing would be lost with the node: no container, reservation or shuffle data. */
  final boolean idle;

  private final TrackedNode tracked;
  private final String state;
  private final int containers;
  private final @Nullable Resource reserved;
  private final @Nullable String reason;

  /** {@code trouble} is why a feature keeps work from the node, if one does. */
  NodeRow(TrackedNode tracked, @Nullable String trouble, long now) {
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
    int applications = reported.getRunningApps().size();
    if (reported.getState() == NodeState.DECOMMISSIONING) {
      state = "decommissioning";
      reason = "It takes no new container, and leaves once its applications have ended.";
    } else if (tracked.isMarked() && tracked.reports(now)) {
      state = "decommissioning";
      reason = "It has the attribute heddle-drain=true, and takes no new container.";
    } else if (!tracked.isLive(now)) {
      state = "silent";
      reason =
          "It has not reported for "
              + Words.duration(now - tracked.node.getLastHeartbeatMonotonicTime())
              + ".";
    } else if (trouble != null) {
      state = "failing";
      reason = trouble;
    } else {
      state = "running";
      reason =
          containers > 0 || applications == 0
              ? null
              : "It runs nothing, but may hold shuffle data of "
                  + Words.count(applications, "running application")
                  + ".";
    }
    this.idle = state.equals("running") && containers == 0 && reserved == null && applications == 0;
  }

  /** Takes whether all the nodes on its host are idle, and whether any ask's size may be shown. */
  void write(
      JsonGenerator json,
      Collection<Function<TrackedNode, Resource>> ofFeatures,
      int types,
      boolean hostIsEmpty,
      boolean showsAsks)
      throws IOException {
    json.writeStartArray();
    json.writeString(tracked.node.getNodeID().toString());
    json.writeString(tracked.rack());
    json.writeString(tracked.node.getPartition());
    json.writeString(hostIsEmpty ? "empty" : state);
    json.writeNumber(containers);
    write(json, tracked.ownSize(), types);
    write(json, tracked.node.getAllocatedResource(), types);
    write(json, reserved, showsAsks ? types : 0);
    for (Function<TrackedNode, Resource> column : ofFeatures) {
      Resource amount = column.apply(tracked);
      write(json, Amounts.isAnyAboveZero(amount) ? amount : null, types);
    }
    writeMeasured(json);
    json.writeString(reason);
    json.writeEndArray();
  }

  /** Such a node adds nothing to the cluster, so its amounts are 0. */
  static void write(JsonGenerator json, AbsentNode absent, int features, int types)
      throws IOException {
    json.writeStartArray();
    for (String text :
        Arrays.asList(
            absent.node.getNodeID().toString(),
            absent.node.getRackName(),
            absent.partition,
            absent.state)) {
      json.writeString(text);
    }
    json.writeNumber(0);
    write(json, Resources.none(), types);
    write(json, Resources.none(), types);
    // What is reserved, the features' columns, and what is measured.
    for (int column = 0; column < features + 2; column++) {
      json.writeNull();
    }
    json.writeString(absent.reason());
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
