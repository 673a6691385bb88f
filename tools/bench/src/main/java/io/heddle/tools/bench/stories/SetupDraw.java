package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.util.VersionInfo;

/**
 * Draws a story's configuration. Each feature is left out of most stories altogether, so that those
 * which remain meet often.
 */
final class SetupDraw {
  static final List<String> USERS = List.of("ann", "bob", "cat");

  /** How queues give their capacities. */
  private enum Mode {
    PERCENT,
    WEIGHT,
    ABSOLUTE
  }

  final int nodes;
  final int nodeMb;
  final int nodeVcores;
  final boolean gpus;
  final boolean caps;
  final boolean kinds;
  final boolean gangs;
  final boolean lending;
  final List<String> labels = new ArrayList<>();

  /** The leaves that the files name. */
  final List<String> leaves = new ArrayList<>();

  /** Leaves that a submission creates. */
  final List<String> newLeaves = new ArrayList<>();

  final List<Line> lines = new ArrayList<>();

  private final Dice dice;
  private final boolean dominant;
  private final boolean preemption;
  private final boolean maximums;
  private final boolean userLimits;
  private final boolean priorities;
  private final Mode mode;

  SetupDraw(Dice dice) {
    this.dice = dice;
    nodes = dice.between(3, 8);
    nodeMb = 1024 * dice.anyOf(16, 32, 64, 64);
    nodeVcores = dice.anyOf(16, 32, 64);
    dominant = dice.chance(35);
    gpus = dominant && dice.chance(60);
    preemption = dice.chance(65);
    caps = dice.chance(35);
    kinds = dice.chance(35);
    gangs = dice.chance(45);
    lending = dice.chance(8);
    maximums = dice.chance(50);
    userLimits = dice.chance(40);
    priorities = dice.chance(15);
    Mode drawn = dice.chance(65) ? Mode.PERCENT : dice.chance(60) ? Mode.WEIGHT : Mode.ABSOLUTE;
    // Hadoop 3.3 has no weights.
    mode =
        drawn == Mode.WEIGHT && VersionInfo.getVersion().startsWith("3.3.") ? Mode.PERCENT : drawn;
    drawScheduler();
    drawPreemption();
    drawLabels();
    Line root = withRules(Line.of(Verb.QUEUE, "root"), "");
    divide(root, 0, 1);
    lines.removeIf(line -> line.options().isEmpty() && line.verb().isAllKeys());
  }

  /** A rule for the kind of node. */
  String kindRule() {
    return dice.anyOf("kind=spot", "kind=firm", "kind!=spot");
  }

  private void drawScheduler() {
    Line set = Line.of(Verb.SET);
    set = dominant ? set.with("dominant", true) : set;
    set = dice.maybe(30, set, "policy", "pack");
    set = dice.maybe(35, set, "yarn.scheduler.minimum-allocation-mb", dice.anyOf(1, 32, 512, 2048));
    set = dice.maybe(10, set, "maximum-am-resource-percent", dice.anyOf("0.1", "0.5"));
    set = dice.maybe(8, set, "reservations-continue-look-all-nodes", false);
    set =
        dice.maybe(8, set, "yarn.resourcemanager.scheduler.autocorrect.container.allocation", true);
    set = dice.maybe(8, set, "heddle.scheduler.ramp", dice.anyOf("10s", "30s"));
    set = dice.maybe(8, set, "heddle.scheduler.same-call-grants", false);
    set = dice.maybe(8, set, "heddle.scheduler.pass.max-containers", dice.anyOf(1, 5));
    set = dice.maybe(8, set, "heddle.scheduler.locality-wait", dice.anyOf("0", "10s"));
    set =
        dice.maybe(10, set, "heddle.scheduler.reservations.max-per-application", dice.anyOf(1, 2));
    set = dice.maybe(gangs ? 10 : 0, set, "heddle.scheduler.gangs.max-idle", "0.5");
    set = nodes % 3 == 0 ? set.with(Autoscaler.HORIZON, "1m") : set;
    lines.add(set);
    if (lending) {
      lines.add(
          Line.of(Verb.SET)
              .with("heddle.scheduler.lending.enabled", true)
              .with("heddle.scheduler.lending.window", "5s")
              .with("heddle.scheduler.lending.warm-up", "2s"));
    }
  }

  private void drawPreemption() {
    if (!preemption) {
      return;
    }
    Line set = Line.of(Verb.SET).with("preemption", true);
    if (dice.chance(65)) {
      set =
          set.with("preemption.total_preemption_per_round", 1)
              .with("preemption.natural_termination_factor", 1);
    }
    set = dice.maybe(60, set, "preemption.max_wait_before_kill", dice.anyOf(0, 0, 3000));
    set = dice.maybe(30, set, "preemption.max_ignored_over_capacity", 0);
    set = dice.maybe(12, set, "lazy-preemption-enabled", true);
    set = dice.maybe(12, set, "preemption.select_based_on_reserved_containers", true);
    set = dice.maybe(lending ? 0 : 5, set, "heddle.scheduler.steer-preemption", false);
    if (dice.chance(10)) {
      String balance = "preemption.preemption-to-balance-queue-after-satisfied.";
      set = set.with(balance + "enabled", true).with(balance + "max-wait-before-kill", 6000);
    }
    if (dice.chance(30)) {
      String within = "preemption.intra-queue-preemption.";
      set = set.with(within + "enabled", true);
      set = dice.maybe(60, set, within + "preemption-order-policy", "priority_first");
      set = dice.maybe(50, set, within + "max-allowable-limit", 1);
    }
    if (priorities && dice.chance(60)) {
      String urgent = "ordering-policy.priority-utilization.underutilized-preemption.";
      set = set.with(urgent + "enabled", true).with(urgent + "reserved-container-delay-ms", 0);
      set = dice.maybe(50, set, urgent + "allow-move-reservation", true);
    }
    lines.add(set);
  }

  private void drawLabels() {
    if (mode != Mode.ABSOLUTE && dice.chance(25)) {
      for (String label : List.of("x", "y").subList(0, dice.anyOf(1, 1, 2))) {
        labels.add(label);
        lines.add(dice.maybe(60, Line.of(Verb.LABEL, label), "exclusive", false));
      }
    }
  }

  private void divide(Line drawn, int depth, double fraction) {
    Line parent = dice.maybe(priorities ? 80 : 0, drawn, "ordering-policy", "priority-utilization");
    if (mode == Mode.WEIGHT && dice.chance(40)) {
      String template = "auto-queue-creation-v2.";
      parent = parent.with(template + "enabled", true);
      parent = withRules(parent, template + dice.anyOf("template.", "leaf-template."));
      parent = withRules(parent, template + "parent-template.");
      newLeaves.addAll(List.of(parent.subject() + ".new", parent.subject() + ".team.sub"));
    }
    lines.add(parent);
    List<Integer> shares =
        depth == 0 && dice.chance(12)
            ? List.of(100)
            : dice.any(
                List.of(
                    List.of(50, 50),
                    List.of(50, 50),
                    List.of(25, 75),
                    List.of(50, 25, 25),
                    List.of(10, 90)));
    for (int i = 0; i < shares.size(); i++) {
      String above = parent.subject().substring(parent.subject().lastIndexOf('.') + 1);
      String name = (depth == 0 ? "" : above) + (char) ('a' + i);
      double own = fraction * shares.get(i) / 100;
      Line queue = queue(parent.subject() + "." + name, shares.get(i), own, fraction);
      if (depth < 2 && leaves.size() < 3 && dice.chance(depth == 0 ? 35 : 10)) {
        divide(queue, depth + 1, own);
      } else if (mode != Mode.WEIGHT
          && i > 0
          && newLeaves.isEmpty()
          && dice.chance(mode == Mode.PERCENT ? 4 : 40)) {
        manage(queue, name, mode == Mode.PERCENT ? "50" : amount(own / 2));
      } else {
        leaves.add(queue.subject());
        lines.add(leaf(queue));
      }
    }
  }

  private Line queue(String path, int share, double fraction, double ofParent) {
    Line queue = Line.of(Verb.QUEUE, path);
    int most = Math.max(share, dice.anyOf(50, 60, 75, 75));
    boolean limited = maximums && dice.chance(55);
    if (mode == Mode.ABSOLUTE) {
      queue = queue.with("capacity", amount(fraction));
      queue = limited ? queue.with("maximum-capacity", amount(ofParent * most / 100)) : queue;
    } else {
      queue = queue.with("capacity", share + (mode == Mode.WEIGHT ? "w" : ""));
      queue = limited ? queue.with("maximum-capacity", most) : queue;
    }
    for (String label : labels) {
      String key = "accessible-node-labels." + label + ".maximum-capacity";
      queue = dice.maybe(limited ? 50 : 0, queue, key, most);
    }
    queue = dice.maybe(priorities ? 50 : 0, queue, "priority", 1);
    queue = dice.maybe(preemption ? 4 : 0, queue, "disable_preemption", true);
    return withRules(queue, "");
  }

  private Line leaf(Line queue) {
    Line leaf = queue.with("user-limit-factor", userLimits ? dice.anyOf(1, 2, 100, 100) : 100);
    if (userLimits) {
      leaf = dice.maybe(65, leaf, "minimum-user-limit-percent", dice.anyOf(25, 25, 50));
      leaf = dice.maybe(25, leaf, "user-settings.ann.weight", "0.5");
    }
    return dice.maybe(20, leaf, "ordering-policy", "fair");
  }

  /** A parent that creates a leaf for each of two users, from Hadoop's older kind of template. */
  private void manage(Line queue, String name, String half) {
    String template = "leaf-queue-template.";
    lines.add(
        withRules(queue, template)
            .with("auto-create-child-queue.enabled", true)
            .with(template + "capacity", half)
            .with(template + "maximum-am-resource-percent", 1)
            .with(template + "user-limit-factor", 100));
    lines.add(
        Line.of(Verb.SET)
            .with("queue-mappings", "u:dan:%s.dan,u:eve:%s.eve".formatted(name, name)));
    newLeaves.addAll(List.of("dan", "eve"));
  }

  private Line withRules(Line queue, String prefix) {
    String rule = prefix + "heddle.";
    boolean root = queue.subject().equals("root") && prefix.isEmpty();
    int often = prefix.isEmpty() ? 1 : 4;
    Line ruled =
        dice.maybe(caps ? 8 * often : 0, queue, rule + "max-per-host", dice.anyOf(1, 2, 4));
    ruled = dice.maybe(caps ? 3 : 0, ruled, rule + "max-per-rack", dice.anyOf(1, 2, 8));
    ruled = dice.maybe(kinds ? (root ? 50 : 5) : 0, ruled, rule + "am.nodes.require", kindRule());
    ruled = dice.maybe(kinds ? 6 : 0, ruled, rule + "nodes.require", kindRule());
    ruled = dice.maybe(kinds ? 6 : 0, ruled, rule + "nodes.prefer", kindRule());
    ruled = dice.maybe(gangs ? 5 : 0, ruled, rule + "gang.timeout", dice.anyOf("1m", "5m"));
    return dice.maybe(lending ? 50 : 0, ruled, rule + "use-lent-room", true);
  }

  private String amount(double fraction) {
    return "[memory=%d,vcores=%d%s]"
        .formatted(
            (long) (fraction * nodes * nodeMb),
            (long) (fraction * nodes * nodeVcores),
            gpus ? "," + Setup.GPU + "=" + (long) (fraction * nodes * 8) : "");
  }
}
