package io.heddle.rm.placement;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.index.NodeIndex;
import io.heddle.rm.index.NodeState;
import io.heddle.rm.index.Scorer;
import io.heddle.rm.score.SpreadScorer;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The default partition, written as its nodes' used GB: {@code "a1=64 a2=8 b1=0"}. */
final class FakePool implements NodePool<FakeNode> {
  static final String ZONE = "zone";

  final Map<String, FakeNode> nodes = new LinkedHashMap<>();
  final NodeIndex<FakeNode> index;
  boolean killable;
  private final FreedNodes gains = new FreedNodes(1);
  private final Map<String, FreedNodes.Entry> entries = new HashMap<>();

  FakePool(Scorer policy, String used) {
    index = new NodeIndex<>(1, policy);
    for (String node : used.isEmpty() ? new String[0] : used.split(" +")) {
      update(new FakeNode(node.split("=")[0], Long.parseLong(node.split("=")[1])));
    }
  }

  static FakePool spread(String used) {
    return new FakePool(new SpreadScorer(new double[] {1}), used);
  }

  /** A filter that gives the verdicts written as {@code "a1=never b1=avoid"}. */
  static NodeFilter filter(String verdicts) {
    Map<String, Verdict> byHost = new HashMap<>();
    for (String pair : verdicts == null ? new String[0] : verdicts.split(" +")) {
      String[] parts = pair.split("=");
      byHost.put(
          parts[0],
          switch (parts[1]) {
            case "avoid" -> Verdict.avoid(pair);
            case "notNow" -> Verdict.notNow(pair);
            case "never" -> Verdict.never(pair);
            default -> throw new IllegalArgumentException(pair);
          });
    }
    return (request, node) -> byHost.getOrDefault(node.host(), Verdict.ALLOW);
  }

  static FitCheck plugins(NodeFilter... plugins) {
    return new FitCheck(
        Stream.of(plugins).map(one -> new Filter(one, Filter.Role.PLUGIN, "plugin")).toList(),
        () -> {});
  }

  void change(String name, Consumer<FakeNode> change) {
    change.accept(nodes.get(name));
    update(nodes.get(name));
  }

  void update(FakeNode node) {
    nodes.put(node.name, node);
    NodeState state = new NodeState(1);
    state.set(0, node.total, node.used, node.killable, 0);
    state.setCohort(List.of(node.isNew, Map.copyOf(node.attributes)));
    index.update(node, state, node.partition.isEmpty());
    FreedNodes.Entry entry =
        entries.computeIfAbsent(node.name, name -> new FreedNodes.Entry(name, node.rack(), 1));
    if (state.room(0) > 0) {
      gains.update(entry, new long[] {state.room(0)});
    } else {
      gains.remove(entry);
    }
  }

  @Override
  public Collection<FakeNode> members() {
    return nodes.values().stream().filter(this::has).toList();
  }

  @Override
  public boolean hasRoomFor(long[] size) {
    return index.fitsAnywhere(size);
  }

  @Override
  public boolean has(Candidate node) {
    return nodes.containsValue(node) && node.partition().isEmpty();
  }

  @Override
  public FreedNodes freedNodes() {
    return gains;
  }

  @Override
  public String name() {
    return "";
  }

  @Override
  public long[] minimumAllocation() {
    return new long[] {1};
  }

  @Override
  public List<FakeNode> named(String name) {
    return nodes.containsKey(name) ? List.of(nodes.get(name)) : List.of();
  }

  @Override
  public List<FakeNode> inRack(String rack) {
    return nodes.values().stream().filter(node -> node.rack().equals(rack)).toList();
  }

  @Override
  public boolean hasKillable() {
    return killable;
  }
}
