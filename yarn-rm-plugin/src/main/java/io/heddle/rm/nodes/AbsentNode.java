package io.heddle.rm.nodes;

import io.heddle.common.log.LogText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;

/** A node that should be in service, and that Hadoop has taken from the scheduler. */
@InterfaceAudience.Private
public final class AbsentNode {
  private static final int LONGEST_REPORT = 300;

  public final RMNode node;

  /** Unhealthy or lost. */
  public final String state;

  public final String partition;

  private AbsentNode(RMNode node, NodeState state) {
    this.node = node;
    this.state = state.name().toLowerCase(Locale.ROOT);
    this.partition = node.getNodeLabels().stream().findAny().orElse("");
  }

  /** Needs no lock. */
  public static List<AbsentNode> allIn(RMContext context) {
    List<AbsentNode> absent = new ArrayList<>();
    Set<String> addresses = new HashSet<>();
    for (RMNode node : context.getRMNodes().values()) {
      addresses.add(node.getHttpAddress());
      if (node.getState() == NodeState.UNHEALTHY) {
        absent.add(new AbsentNode(node, NodeState.UNHEALTHY));
      }
    }
    for (RMNode node : context.getInactiveRMNodes().values()) {
      // A NodeManager may have come back on another port. Its web address stays.
      if (node.getState() == NodeState.LOST && !addresses.contains(node.getHttpAddress())) {
        absent.add(new AbsentNode(node, NodeState.LOST));
      }
    }
    return absent;
  }

  /** A sentence. */
  public String reason() {
    String report =
        LogText.printable(StringUtils.defaultString(node.getHealthReport()).trim(), LONGEST_REPORT);
    return node.getNodeID()
        + " is "
        + state
        + (node.getState() == NodeState.LOST
            ? ": it has stopped reporting"
            : report.isEmpty() ? "" : ": " + StringUtils.removeEnd(report, "."))
        + ".";
  }
}
