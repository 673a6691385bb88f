package io.heddle.tools.bench.soak;

import static java.util.Objects.requireNonNull;

import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;

/** The soak's nodes. One thread changes them, while others report for them and launch on them. */
final class Machines {
  static final int NODE_MB = 8192;
  static final int NODE_VCORES = 16;

  private static final int RACKS = 4;
  private static final int HOSTS_PER_RACK = 6;
  private static final int MOST_TROUBLED = 4;

  private enum Trouble {
    NONE,
    DRAINING,
    SICK,
    GONE,
    BROKEN,
    /** Its containers use all their memory, so that it takes lent room back. */
    BUSY
  }

  /** A host keeps its name and its kind, whichever NodeManager runs on it. */
  private static final class Host {
    final String name;
    final boolean spot;
    volatile Trouble trouble = Trouble.NONE;

    Host(String name, boolean spot) {
      this.name = name;
      this.spot = spot;
    }

    NodeId id() {
      return NodeId.newInstance(name, SimCluster.NODE_PORT);
    }
  }

  private final SimCluster cluster;
  private final Plan plan;
  private final Journal journal;
  private final List<Host> hosts = new ArrayList<>();
  private final Map<String, Host> byName = new HashMap<>();
  private final Deque<Host> troubled = new ArrayDeque<>();

  Machines(SimCluster cluster, Plan plan, Journal journal) throws IOException {
    this.cluster = cluster;
    this.plan = plan;
    this.journal = journal;
    cluster.admin().addLabel(Settings.SHARED_LABEL, false);
    cluster.admin().addLabel(Settings.OWN_LABEL, true);
    for (int i = 0; i < RACKS * HOSTS_PER_RACK; i++) {
      Host host = new Host(SimRacks.host(i / HOSTS_PER_RACK, i % HOSTS_PER_RACK), i % 2 == 0);
      hosts.add(host);
      byName.put(host.name, host);
      cluster.admin().setAttribute(List.of(host.name), "kind", host.spot ? "spot" : "firm");
      join(host);
    }
  }

  SimNode any(Dice dice) {
    return cluster.node(dice.any(hosts).id());
  }

  boolean isSpot(NodeId node) {
    return hostOf(node).spot;
  }

  /** Ends a running container with exit status 1, if its node is broken. */
  boolean failIfBroken(Container container) {
    boolean broken = hostOf(container.getNodeId()).trouble == Trouble.BROKEN;
    if (broken) {
      cluster.node(container.getNodeId()).finish(container.getId(), 1);
      journal.count("containers failed by a broken node");
    }
    return broken;
  }

  /** One heartbeat of every {@code parts}th node. */
  void report(int part, int parts) {
    for (int i = part; i < hosts.size(); i += parts) {
      cluster.node(hosts.get(i).id()).heartbeat();
    }
    cluster.drain();
  }

  /** One random event. */
  void change(Dice dice) throws IOException {
    Host host = dice.any(hosts);
    if (plan.has(Ingredient.LABELS) && dice.chance(50)) {
      cluster
          .admin()
          .label(host.name, dice.anyOf("", "", "", "", Settings.SHARED_LABEL, Settings.OWN_LABEL));
      journal.count("nodes relabelled");
    } else if (troubled.size() == MOST_TROUBLED) {
      restore(troubled.remove());
    } else if (host.trouble == Trouble.NONE) {
      afflict(host, dice.any(List.of(Trouble.values())));
    }
  }

  /** Ends all troubles, and puts every node into the default partition. */
  void restoreAll() throws IOException {
    while (!troubled.isEmpty()) {
      restore(troubled.remove());
    }
    for (Host host : hosts) {
      cluster.admin().label(host.name, "");
    }
  }

  private void afflict(Host host, Trouble trouble) {
    boolean wanted =
        switch (trouble) {
          case NONE -> false;
          case DRAINING, SICK, GONE ->
              plan.has(Ingredient.OUTAGES) && stateOf(host) == NodeState.RUNNING;
          case BROKEN -> plan.has(Ingredient.BREAKAGES);
          case BUSY -> true;
        };
    if (!wanted) {
      return;
    }
    host.trouble = trouble;
    troubled.add(host);
    if (trouble == Trouble.DRAINING) {
      cluster.admin().decommission(host.id());
      journal.count("nodes drained");
    } else if (trouble == Trouble.GONE) {
      cluster.node(host.id()).unregister();
    }
  }

  private void restore(Host host) {
    if (stateOf(host) == NodeState.DECOMMISSIONING) {
      cluster.admin().recommission(host.id());
    }
    host.trouble = Trouble.NONE;
    cluster.drain();
    // It has left, or had drained before that was called off.
    if (stateOf(host) == NodeState.SHUTDOWN) {
      cluster.node(host.id()).silence();
      join(host);
      journal.count("nodes that left and joined");
    }
  }

  private NodeState stateOf(Host host) {
    RMNode known = cluster.context().getRMNodes().get(host.id());
    return known == null ? NodeState.SHUTDOWN : known.getState();
  }

  private void join(Host host) {
    SimNode node =
        cluster.addNode(
            host.name, SimCluster.NODE_PORT, Resource.newInstance(NODE_MB, NODE_VCORES));
    node.report(status -> describe(host, status));
  }

  private static void describe(Host host, NodeStatus status) {
    Trouble trouble = host.trouble;
    // A measurement that never changes counts as stopped.
    int mb = (trouble == Trouble.BUSY ? NODE_MB - 100 : NODE_MB / 5) + status.getResponseId() % 7;
    status.setNodeHealthStatus(NodeHealthStatus.newInstance(trouble != Trouble.SICK, "", 0));
    status.setContainersUtilization(ResourceUtilization.newInstance(mb, mb, 0.1f));
    status.setNodeUtilization(ResourceUtilization.newInstance(mb, mb, 0.2f));
  }

  private Host hostOf(NodeId node) {
    return requireNonNull(byName.get(node.getHost()));
  }
}
