package io.heddle.tools.bench.stories;

import static java.util.Objects.requireNonNull;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/** A story's nodes, and what happens to them. */
final class Fleet {
  /** Longer than any silence that a cluster on a virtual clock allows. */
  private static final Duration AGES = Duration.ofDays(2_000_000);

  /** Containers use this share of their memory, so that there is room to lend and none to take. */
  private static final double USE = 0.3;

  /** A node has one trouble at a time. */
  private enum Trouble {
    NONE,
    DRAINING,
    SILENT,
    SICK,
    BROKEN,
    GONE
  }

  /** A node of the story. */
  static final class Host {
    final String name;
    final SimNode node;
    String kind;
    private String label;
    private Trouble trouble = Trouble.NONE;
    private final int rack;
    private boolean marked;

    private Host(Line line, SimNode node) {
      this.name = line.subject();
      this.node = node;
      this.rack = line.number("rack", 0);
      this.kind = line.text("kind", "");
      this.label = line.text("label", "");
    }

    boolean isMarked() {
      return marked;
    }

    /** The line that would bring in another like it, but for the name. */
    Line shape() {
      Resource size = node.capacity();
      long gpus = size.getResources().length > 2 ? size.getResourceValue(Setup.GPU) : 0;
      return Fleet.shape(size.getMemorySize(), size.getVirtualCores(), gpus, rack, label, kind);
    }

    boolean isIn(String partition) {
      return label.equals(partition);
    }

    boolean isBroken() {
      return trouble == Trouble.BROKEN;
    }

    /** Whether it reports, and takes and runs new containers. */
    boolean isLive() {
      SchedulerNode known = node.inScheduler();
      return trouble == Trouble.NONE
          && !marked
          && known != null
          && known.getRMNode().getState() == NodeState.RUNNING;
    }

    private void describe(NodeStatus status) {
      long held = node.containers().stream().mapToLong(c -> c.getResource().getMemorySize()).sum();
      int used = (int) (held * USE);
      status.setNodeHealthStatus(NodeHealthStatus.newInstance(trouble != Trouble.SICK, "", 0));
      status.setContainersUtilization(ResourceUtilization.newInstance(used, used, 0.1f));
      // A measurement that never changes counts as stopped.
      int other = 100 + status.getResponseId() % 7;
      status.setNodeUtilization(ResourceUtilization.newInstance(used + other, used, 0.2f));
    }
  }

  private final SimCluster cluster;
  private final VirtualClock clock;
  private final Setup setup;
  private final List<Line> labels;
  private final Map<String, Host> byName = new LinkedHashMap<>();
  private final Map<NodeId, Host> byId = new LinkedHashMap<>();

  Fleet(SimCluster cluster, VirtualClock clock, Setup setup, List<Line> labels) {
    this.clock = clock;
    this.cluster = cluster;
    this.setup = setup;
    this.labels = labels;
  }

  /** The size that a line gives. GPUs count only where the cluster knows them. */
  static Resource size(Line line, Setup setup, int mb, int vcores) {
    Resource size = Resource.newInstance(line.number("mb", mb), line.number("vcores", vcores));
    if (setup.hasGpus()) {
      size.setResourceValue(Setup.GPU, line.number("gpus", 0));
    }
    return size;
  }

  Collection<Host> hosts() {
    return byName.values();
  }

  Host host(String name) {
    return requireNonNull(byName.get(name));
  }

  Host host(NodeId id) {
    return requireNonNull(byId.get(id));
  }

  boolean isShared(String partition) {
    return labels.stream().anyMatch(one -> one.subject().equals(partition) && !isExclusive(one));
  }

  void join(Line line) throws IOException {
    String address = SimRacks.host(line.number("rack", 0), byName.size());
    describeToRm(address, line.text("label", ""), line.text("kind", ""));
    SimNode node = cluster.addNode(address, SimCluster.NODE_PORT, size(line, setup, 65_536, 64));
    Host host = new Host(line, node);
    node.report(host::describe);
    if (setup.lends()) {
      SimUse.on(node, clock::getTime, one -> (long) (USE * one.getResource().getMemorySize()))
          .guarded(true);
    }
    byName.put(host.name, host);
    byId.put(node.id(), host);
  }

  static Line shape(long mb, long vcores, long gpus, int rack, String label, String kind) {
    Line line =
        Line.of(Verb.NODE)
            .with("mb", mb)
            .with("vcores", vcores)
            .with("gpus", gpus)
            .with("rack", rack);
    line = label.isEmpty() ? line : line.with("label", label);
    return kind.isEmpty() ? line : line.with("kind", kind);
  }

  /** Has a host of a {@link #shape} join. */
  void add(Line shape) throws IOException {
    join(new Line(Verb.NODE, "added" + byName.size(), shape.options()));
  }

  void mark(Host host, boolean drain) {
    host.marked = drain;
    cluster.admin().mark(host.node.host(), drain);
  }

  void remove(Host host) {
    host.trouble = Trouble.GONE;
    show(host);
  }

  Host at(String address) {
    return host(NodeId.newInstance(address, SimCluster.NODE_PORT));
  }

  /** The number by which lines name a rack; 0 for one that has had no host. */
  int numberOf(String rack) {
    return hosts().stream()
        .filter(host -> host.node.rack().equals(rack))
        .mapToInt(host -> host.rack)
        .findAny()
        .orElse(0);
  }

  int labelCount() {
    return labels.size();
  }

  void apply(Line line) throws IOException {
    Host host = host(line.subject());
    switch (line.verb()) {
      case RELABEL -> {
        host.label = line.text("label", "");
        if (!labels.isEmpty()) {
          cluster.admin().label(host.node.host(), host.label);
        }
      }
      case RETAG -> {
        host.kind = line.text("kind", "other");
        describeToRm(host.node.host(), "", host.kind);
      }
      case DRAIN -> afflict(host, Trouble.DRAINING);
      case SILENCE -> afflict(host, Trouble.SILENT);
      case SICKEN -> afflict(host, Trouble.SICK);
      case BREAK -> afflict(host, Trouble.BROKEN);
      case LEAVE -> afflict(host, Trouble.GONE);
      case RESTORE -> restore(host);
      default -> throw Line.refusal(line, "is not about a node");
    }
  }

  /** Tells a ResourceManager that has just started what the stores of a real one would. */
  void introduce() throws IOException {
    for (Line label : labels) {
      cluster.admin().addLabel(label.subject(), isExclusive(label));
    }
    for (Host host : hosts()) {
      describeToRm(host.node.host(), host.label, host.kind);
    }
  }

  /**
   * Has the nodes register with a new ResourceManager, and go on draining.
   *
   * @param silentToo whether silent ones do as well, so that the cluster keeps its size
   */
  void reconnect(boolean silentToo) {
    for (Host host : hosts()) {
      if (silentToo && host.trouble == Trouble.SILENT) {
        host.node.resume();
      }
      host.node.heartbeat();
      cluster.drain();
      if (host.trouble == Trouble.DRAINING || host.trouble == Trouble.SILENT) {
        show(host);
      }
      if (silentToo && host.trouble == Trouble.DRAINING) {
        // Until its next heartbeat, all of it would count as headroom.
        host.node.heartbeat();
        cluster.drain();
      }
    }
  }

  /** Whether a sound node beside this container's has room for one like it. */
  boolean hasSoundRoom(Container container, Predicate<Host> allowed) {
    SchedulerNode own = host(container.getNodeId()).node.inScheduler();
    for (Host host : hosts()) {
      SchedulerNode other = host.node.inScheduler();
      if (own != null
          && other != null
          && host.isLive()
          && allowed.test(host)
          && other.getPartition().equals(own.getPartition())
          && other.getReservedContainer() == null
          && Resources.fitsIn(container.getResource(), other.getUnallocatedResource())) {
        return true;
      }
    }
    return false;
  }

  /** Each node's heartbeat is taken in before the next comes. */
  void heartbeat() {
    for (Host host : hosts()) {
      host.node.heartbeat();
      cluster.drain();
    }
  }

  /** Lets silent nodes report again, so that they can confirm the end of their containers. */
  void endSilences() {
    hosts().stream().filter(host -> host.trouble == Trouble.SILENT).forEach(this::restore);
  }

  private void afflict(Host host, Trouble trouble) {
    if (host.isLive()) {
      host.trouble = trouble;
      show(host);
    }
  }

  private void show(Host host) {
    SimNode node = host.node;
    if (host.trouble == Trouble.SILENT) {
      node.silence();
      ClusterException.attempt(
          "silence " + host.name,
          () -> {
            node.backdateHeartbeat(AGES);
            return node;
          });
    } else if (host.trouble == Trouble.GONE) {
      node.unregister();
    } else if (host.trouble == Trouble.SICK) {
      node.heartbeat();
    } else if (host.trouble == Trouble.DRAINING && node.inScheduler() != null) {
      cluster.admin().decommission(node.id());
    }
    cluster.drain();
  }

  private void restore(Host host) {
    boolean drained = host.trouble == Trouble.DRAINING && host.node.inScheduler() == null;
    if (host.trouble == Trouble.GONE || host.isBroken() || drained) {
      return;
    }
    if (host.trouble == Trouble.DRAINING) {
      cluster.admin().recommission(host.node.id());
    }
    host.trouble = Trouble.NONE;
    host.node.resume();
    host.node.heartbeat();
    cluster.drain();
  }

  private void describeToRm(String address, String label, String kind) throws IOException {
    if (!label.isEmpty()) {
      cluster.admin().label(address, label);
    }
    if (!kind.isEmpty()) {
      cluster.admin().setAttribute(List.of(address), "kind", kind);
    }
  }

  private static boolean isExclusive(Line label) {
    return Boolean.parseBoolean(label.text("exclusive", "true"));
  }
}
