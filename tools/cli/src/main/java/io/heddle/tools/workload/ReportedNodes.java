package io.heddle.tools.workload;

import static io.heddle.tools.workload.BadInputException.quote;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Collects the nodes that a ResourceManager has listed, and counts those that cannot be used. */
final class ReportedNodes {
  private static final Set<String> OTHER_STATES =
      Set.of(
          "NEW", "UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN");

  private final Path file;
  private final boolean keepLabelled;
  private final List<Node> nodes = new ArrayList<>();
  private final Set<String> ids = new HashSet<>();
  private final Set<String> types = new HashSet<>(List.of(Size.MEMORY, Size.VCORES));
  private final Map<String, Integer> leftOut = new TreeMap<>();
  private int labelled;

  ReportedNodes(Path file, boolean keepLabelled) {
    this.file = file;
    this.keepLabelled = keepLabelled;
  }

  /** Says whether a node counts, and notes one that does not. */
  boolean isRunning(long line, String id, String state) throws BadInputException {
    if (state.equals("RUNNING")) {
      return true;
    }
    if (!OTHER_STATES.contains(state)) {
      throw new BadInputException(
          file, line, "the node " + quote(id) + " has the unknown state " + quote(state));
    }
    leftOut.merge(state, 1, Integer::sum);
    return false;
  }

  void add(long line, Node node, boolean hasLabel) throws BadInputException {
    if (Math.max(node.name().length(), node.host().length()) > Limits.NAME_LENGTH) {
      throw new BadInputException(
          file, line, "a name is longer than the limit of " + Limits.NAME_LENGTH + " characters");
    }
    if (!ids.add(node.name())) {
      throw new BadInputException(
          file, line, "the node " + quote(node.name()) + " is listed twice");
    }
    types.addAll(node.size().amounts().keySet());
    if (types.size() > 2 + Limits.FURTHER_TYPES) {
      throw new BadInputException(
          file, line, "more than the limit of " + Limits.FURTHER_TYPES + " further resource types");
    }
    if (node.size().get(Size.MEMORY) == 0 || node.size().get(Size.VCORES) == 0) {
      leftOut.merge("having no memory or no vcores", 1, Integer::sum);
      return;
    }
    if (nodes.size() == Limits.NODES) {
      throw new BadInputException(
          file, line, "more than the limit of " + Numbers.format(Limits.NODES) + " nodes");
    }
    labelled += hasLabel ? 1 : 0;
    if (keepLabelled || !hasLabel) {
      nodes.add(node);
    }
  }

  /** Returns the nodes, or says what kind of file was {@code expected} if there are none. */
  List<Node> all(String expected, Consumer<String> notes) throws BadInputException {
    if (nodes.isEmpty()) {
      throw new BadInputException(
          file,
          labelled > 0
              ? "every node has a label, and only nodes without one count"
              : "no running nodes; expected " + expected);
    }
    leftOut.forEach((why, count) -> notes.accept(file + ": " + count + " left out as " + why));
    if (labelled > 0) {
      notes.accept(
          keepLabelled
              ? file + ": node labels (on " + labelled + ") are ignored; all is one partition"
              : file + ": " + labelled + " left out as having a label");
    }
    return List.copyOf(nodes);
  }
}
