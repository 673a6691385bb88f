package io.heddle.rm.web;

import static java.util.Collections.emptySet;
import static java.util.Collections.singletonMap;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.common.hadoop.DrainMark;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.SchedulerLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.nodelabels.AttributeValue;
import org.apache.hadoop.yarn.server.resourcemanager.RMAuditLogger;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.util.RMHAUtils;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;

/**
 * What {@code heddle autoscale} reads and changes: who marked each host, and the three steps of
 * taking one out. Hadoop has no REST call for attributes, and decommissions only by a file on the
 * ResourceManager's disk.
 *
 * <p>The autoscaler's mark is the drain attribute and a second one, set in one step. No call here
 * changes a host that has the first without the second, since an operator marked that one.
 */
final class HostMarks {
  static final String PATH = "/marks";
  static final String KINDS_PATH = "/kinds";

  private static final String DRAIN = DrainMark.ATTRIBUTE;
  private static final String OWNER = "heddle-autoscale";
  private static final List<String> STEPS = Arrays.asList("mark", "unmark", "decommission");
  private static final Pattern HOST = Pattern.compile("[\\w.:\\[\\]-]{1,255}");

  private final RMContext context;
  private final NodeTable table;
  private final Function<JsonNode, Object> kinds;
  private final Clock clock;
  private final Autoscalers autoscalers = new Autoscalers();

  HostMarks(RMContext context, NodeTable table, Function<JsonNode, Object> kinds, Clock clock) {
    this.table = table;
    this.kinds = kinds;
    this.clock = clock;
    this.context = context;
  }

  /** Lists the hosts that have a NodeManager or a mark. */
  Map<String, Object> all() {
    Map<String, Map<String, Object>> hosts = new TreeMap<>();
    for (String host :
        context.getNodeAttributesManager().getNodesToAttributes(emptySet()).keySet()) {
      if (!markOf(host).equals("none")) {
        hosts.put(host, row(host, "UNKNOWN"));
      }
    }
    for (RMNode gone : context.getInactiveRMNodes().values()) {
      hosts.computeIfPresent(
          gone.getNodeID().getHost(), (host, row) -> row(host, gone.getState().name()));
    }
    // A host with several NodeManagers is running if any of them is.
    for (RMNode node : context.getRMNodes().values()) {
      hosts.merge(
          node.getNodeID().getHost(),
          row(node),
          (other, own) -> NodeState.RUNNING.name().equals(other.get("state")) ? other : own);
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("takenAt", clock.wallMillis());
    json.put("activeSince", ResourceManager.getClusterTimeStamp());
    json.put("resourceManagers", addresses());
    json.put("hosts", hosts.values());
    return json;
  }

  private Map<String, Object> row(String host, String state) {
    Map<String, Object> row = new LinkedHashMap<>();
    row.put("host", host);
    row.put("state", state);
    row.put("mark", markOf(host));
    return row;
  }

  /** With the node's kind, in the terms of the advice on hosts. */
  private Map<String, Object> row(RMNode node) {
    String host = node.getNodeID().getHost();
    Map<String, Long> size = new TreeMap<>();
    for (ResourceInformation type : node.getTotalCapability().getResources()) {
      size.put(type.getName(), type.getValue());
    }
    Map<String, String> attributes = new TreeMap<>();
    for (Map.Entry<NodeAttribute, AttributeValue> one :
        new HashMap<>(context.getNodeAttributesManager().getAttributesForNode(host)).entrySet()) {
      NodeAttribute attribute = one.getKey();
      String name = nameOf(attribute);
      if (!name.equals(DRAIN) && !name.equals(OWNER)) {
        String prefix = attribute.getAttributeKey().getAttributePrefix() + "/";
        attributes.put(
            isCentral(attribute, name) ? name : prefix + name, one.getValue().getValue());
      }
    }
    Map<String, Object> row = row(host, node.getState().name());
    row.put("containers", containersOn(node));
    row.put("partition", String.join(",", node.getNodeLabels()));
    row.put("rack", node.getRackName());
    row.put("size", size);
    row.put("attributes", attributes);
    return row;
  }

  private List<String> addresses() {
    Configuration conf = context.getYarnConfiguration();
    return !HAUtil.isHAEnabled(conf)
        ? new ArrayList<>()
        : RMHAUtils.getRMHAWebappAddresses(new YarnConfiguration(conf)).stream()
            .map(address -> WebAppUtils.getHttpSchemePrefix(conf) + address + "/")
            .collect(toList());
  }

  /** A mark is {@code withdrawn} if an operator has put the autoscaler's host back in use. */
  private String markOf(String host) {
    Set<NodeAttribute> attributes = attributesOf(host);
    if (attributes.stream().noneMatch(attribute -> isCentral(attribute, OWNER))) {
      return attributes.stream().anyMatch(attribute -> nameOf(attribute).equalsIgnoreCase(DRAIN))
          ? "operator"
          : "none";
    }
    return drains(host) ? "autoscale" : "withdrawn";
  }

  /** Takes steps for lists of hosts, and returns for each step the hosts that it applied to. */
  synchronized Map<String, List<String>> change(Call call) throws IOException {
    call.requireClusterAdmin();
    JsonNode body = call.body();
    requireSteps(body);
    Map<String, List<String>> done = new LinkedHashMap<>();
    for (String step : STEPS) {
      List<String> hosts = new ArrayList<>();
      for (JsonNode host : body.path(step)) {
        if (take(step, host.asText())) {
          hosts.add(host.asText());
        }
      }
      if (!hosts.isEmpty()) {
        SchedulerLog.LOG.info("Autoscaling: {} {}", step, hosts);
        RMAuditLogger.logSuccess(call.userName(), step + " " + hosts, "HeddleScheduler");
      }
      done.put(step, hosts);
    }
    return done;
  }

  /** Takes the kinds of host that an autoscaler has kept, and returns those for it to keep. */
  Object exchangeKinds(Call call) throws IOException {
    call.requireClusterAdmin();
    JsonNode body = call.body();
    JsonNode kept = body.path("kinds");
    if (!kept.isArray()) {
      throw new Refusal(HttpServletResponse.SC_BAD_REQUEST, "send an object with a list of kinds");
    }
    if (autoscalers.mustWait(body.path("id").asText(), clock.millis())) {
      throw new Refusal(
          HttpServletResponse.SC_CONFLICT, "another autoscaler is at work on this cluster");
    }
    return singletonMap("kinds", kinds.apply(kept));
  }

  private static void requireSteps(JsonNode body) {
    boolean valid = body.isObject() && STEPS.stream().filter(body::has).count() == body.size();
    for (JsonNode hosts : body) {
      valid &= hosts.isArray();
      for (JsonNode host : hosts) {
        valid &= host.isTextual() && HOST.matcher(host.asText()).matches();
      }
    }
    if (!valid) {
      throw new Refusal(
          HttpServletResponse.SC_BAD_REQUEST,
          "send an object with a list of hosts' names under any of " + STEPS);
    }
  }

  private boolean take(String step, String host) throws IOException {
    String mark = markOf(host);
    switch (step) {
      case "mark":
        return mark.equals("none") && mark(host);
      case "unmark":
        return (mark.equals("autoscale") || mark.equals("withdrawn")) && unmark(host);
      default:
        return mark.equals("autoscale") && decommission(host);
    }
  }

  private boolean mark(String host) throws IOException {
    Set<NodeAttribute> both = new HashSet<>();
    for (String name : Arrays.asList(DRAIN, OWNER)) {
      both.add(
          NodeAttribute.newInstance(
              NodeAttribute.PREFIX_CENTRALIZED, name, NodeAttributeType.STRING, "true"));
    }
    context.getNodeAttributesManager().addNodeAttributes(singletonMap(host, both));
    return true;
  }

  private boolean unmark(String host) throws IOException {
    Set<NodeAttribute> own =
        attributesOf(host).stream()
            .filter(
                attribute ->
                    (isCentral(attribute, DRAIN) && drains(host)) || isCentral(attribute, OWNER))
            .collect(toSet());
    context.getNodeAttributesManager().removeNodeAttributes(singletonMap(host, own));
    return true;
  }

  /**
   * With no time of grace, Hadoop tells each NodeManager to shut down at its next heartbeat. A
   * plain decommission would have it register again, unless the exclude file named it.
   */
  private boolean decommission(String host) {
    List<RMNode> nodes = nodesOn(host);
    if (nodes.stream().anyMatch(node -> containersOn(node) > 0)) {
      return false;
    }
    for (RMNode node : nodes) {
      context
          .getDispatcher()
          .getEventHandler()
          .handle(new RMNodeDecommissioningEvent(node.getNodeID(), 0));
    }
    return true;
  }

  private List<RMNode> nodesOn(String host) {
    return context.getRMNodes().values().stream()
        .filter(node -> node.getNodeID().getHost().equals(host))
        .collect(toList());
  }

  private Set<NodeAttribute> attributesOf(String host) {
    return new HashSet<>(context.getNodeAttributesManager().getAttributesForNode(host).keySet());
  }

  private boolean drains(String host) {
    return DrainMark.isOn(host, context.getNodeAttributesManager());
  }

  private int containersOn(RMNode node) {
    TrackedNode tracked = table.get(node.getNodeID());
    return tracked == null ? 0 : tracked.allContainers();
  }

  private static boolean isCentral(NodeAttribute attribute, String name) {
    return nameOf(attribute).equals(name)
        && attribute
            .getAttributeKey()
            .getAttributePrefix()
            .equals(NodeAttribute.PREFIX_CENTRALIZED);
  }

  private static String nameOf(NodeAttribute attribute) {
    return attribute.getAttributeKey().getAttributeName();
  }
}
