package io.heddle.rm.web;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.common.log.LogText;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.AbsentNode;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The node map, which names no application, and one node's details. */
final class NodesView {
  private static final JsonFactory JSON = new JsonFactory();

  /**
   * A map stands for so many times as long as it took, so that any polling costs 0.5% of a core.
   */
  private static final int REST_PER_WORK = 200;

  private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Map<String, Function<TrackedNode, Resource>> amounts;
  private final Clock clock;
  private final Features features;

  /** Only administrators see the sizes of reservations, which are applications' asks. */
  private final Cached forAdmins = new Cached();

  private final Cached forOthers = new Cached();

  NodesView(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Features features,
      Map<String, Function<TrackedNode, Resource>> amounts,
      Clock clock) {
    this.features = features;
    this.scheduler = scheduler;
    this.nodes = nodes;

    this.amounts = amounts;
    this.clock = clock;
  }

  /** Returns JSON, in rows because names for the fields would treble its size. */
  synchronized byte[] all(Call call) {
    Cached map = call.isAdmin() ? forAdmins : forOthers;
    long start = clock.nanos();
    if (map.json.length == 0 || start - map.staleAt >= 0) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream(map.json.length);
      try (JsonGenerator json = JSON.createGenerator(bytes)) {
        writeMap(json, call.isAdmin());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      map.json = bytes.toByteArray();
      long end = clock.nanos();
      map.staleAt = end + Math.min(LONGEST_REST_NANOS, (end - start) * REST_PER_WORK);
    }
    return map.json;
  }

  private void writeMap(JsonGenerator json, boolean showsAsks) throws IOException {
    Map<TrackedNode, String> troubled = new HashMap<>();
    troubled.putAll(features.troubledNodes());
    long now = clock.millis();
    List<NodeRow> rows = new ArrayList<>();
    Set<String> hostsInUse = new HashSet<>();
    for (SchedulerNode node : scheduler.getAllNodes()) {
      TrackedNode tracked = nodes.get(node.getNodeID());
      if (tracked != null) {
        NodeRow row = new NodeRow(tracked, troubled.get(tracked), now);
        rows.add(row);
        if (!row.idle) {
          hostsInUse.add(row.host);
        }
      }
    }
    ResourceInformation[] types = ResourceUtils.getResourceTypesArray();
    json.writeStartObject();
    json.writeNumberField("takenAt", clock.wallMillis());
    json.writeNumberField("countedTypes", nodes.types());
    List<AbsentNode> absentNodes = AbsentNode.allIn(scheduler.getRMContext());
    json.writeNumberField(
        "retired",
        Math.max(
            0,
            scheduler.getRMContext().getInactiveRMNodes().size()
                - absentNodes.stream()
                    .filter(one -> one.node.getState() == NodeState.LOST)
                    .count()));
    json.writeArrayFieldStart("types");
    for (ResourceInformation type : types) {
      json.writeString(type.getName());
    }
    json.writeEndArray();
    json.writeArrayFieldStart("columns");
    for (String column : NodeRow.columns(amounts.keySet())) {
      json.writeString(column);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("rows");
    for (NodeRow row : rows) {
      row.write(json, amounts.values(), types.length, !hostsInUse.contains(row.host), showsAsks);
    }
    for (AbsentNode absent : absentNodes) {
      NodeRow.write(json, absent, amounts.size(), types.length);
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  /** A node's attributes, and those of the applications on it that the caller may view. */
  ObjectNode one(Call call) {
    SchedulerNode node = nodeOf(call.name);
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("name", call.name);
    ObjectNode attributes = json.putObject("attributes");
    node.getRMNode()
        .getAllNodeAttributes()
        .forEach(
            one ->
                attributes.put(one.getAttributeKey().getAttributeName(), one.getAttributeValue()));
    RMContainer reservation = node.getReservedContainer();
    ApplicationId holder =
        reservation == null ? null : reservation.getApplicationAttemptId().getApplicationId();
    json.putNull("reservedFor");
    if (reservation != null && holder != null && call.mayView(holder)) {
      json.put("reservedFor", holder.toString());
      Words.byType(Amounts.toArray(reservation.getReservedResource(), nodes.types()))
          .forEach(json.putObject("reserved")::put);
    }

    Map<ApplicationId, List<RMContainer>> byApplication = new TreeMap<>();
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      byApplication
          .computeIfAbsent(
              container.getApplicationAttemptId().getApplicationId(), any -> new ArrayList<>())
          .add(container);
    }
    ArrayNode list = json.putArray("applications");
    byApplication.forEach(
        (id, containers) -> {
          RMApp app = scheduler.getRMContext().getRMApps().get(id);
          if (app != null && call.mayView(id)) {
            list.addObject()
                .put("id", id.toString())
                .put("name", WaitingView.nameOf(app.getName()))
                .put("containers", containers.size())
                .put(
                    "memoryMb",
                    containers.stream()
                        .mapToLong(one -> one.getAllocatedResource().getMemorySize())
                        .sum());
          }
        });
    return json.put("hidden", byApplication.size() - list.size());
  }

  private SchedulerNode nodeOf(String name) {
    TrackedNode tracked;
    try {
      tracked = nodes.get(NodeId.fromString(name));
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          HttpServletResponse.SC_BAD_REQUEST,
          "'" + LogText.printable(name) + "' is not of the form host:port");
    }
    if (tracked == null) {
      throw new Refusal(
          HttpServletResponse.SC_NOT_FOUND, "the scheduler has no node " + LogText.printable(name));
    }
    return tracked.node;
  }

  private static final class Cached {
    byte[] json = {};
    long staleAt;
  }
}
