package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Draws a story from a seed: a configuration, its nodes, and then events that keep it busy. */
final class StoryDraw {
  private final Dice dice;
  private final SetupDraw setup;
  private final List<Line> lines;
  private final List<String> nodes = new ArrayList<>();
  private final List<String> troubled = new ArrayList<>();
  private final List<Line> jobs = new ArrayList<>();
  private final Map<String, Line> firstAsks = new HashMap<>();
  private final int racks;
  private final int managed;
  private final int labelled;
  private final int withGpus;
  private final boolean uneven;
  private final boolean nodeEvents;
  private final boolean adminEvents;
  private final boolean priorities;

  /** The share of a node that this story's smallest containers take, as a divisor. */
  private final int grain;

  private final boolean flips;
  private final Dice lives;

  /** How many in a hundred asks have tasks that come and go. */
  private final int turnover;

  private boolean switchedOff;
  private int submitted;

  private StoryDraw(long seed) {
    dice = new Dice(seed);
    setup = new SetupDraw(dice);
    lines = new ArrayList<>(setup.lines);
    racks = dice.between(1, 3);
    managed = dice.anyOf(0, 50, 100);
    labelled = setup.labels.isEmpty() ? 0 : dice.anyOf(30, 50, 100);
    withGpus = setup.gpus ? dice.anyOf(30, 100) : 0;
    uneven = dice.chance(25);
    nodeEvents = dice.chance(40);
    adminEvents = dice.chance(35);
    priorities = dice.chance(65);
    grain = dice.anyOf(16, 16, 8, 8, 4, 2);
    flips = dice.chance(15);
    lives = new Dice(~seed);
    turnover = lives.chance(15) ? lives.anyOf(50, 50, 100) : 0;
    Dice order = new Dice(Long.reverse(seed));
    if (order.chance(25)) {
      String queue = order.chance(70) ? "root" : order.any(setup.leaves);
      lines.add(Line.of(Verb.SET).with(queue + ".heddle.order", "least-work"));
    }
  }

  static Story of(long seed) {
    return new StoryDraw(seed).draw();
  }

  private Story draw() {
    if (dice.chance(5)) {
      submit();
    }
    while (nodes.size() < setup.nodes) {
      join();
    }
    if (dice.chance(8)) {
      lines.add(Line.of(Verb.BREAK, dice.any(nodes)));
    }
    open();
    // Checks look at the end, so a short story shows a state that a long one would pass through.
    for (int events = dice.between(1, dice.anyOf(3, 6, 16)); events > 0; events--) {
      if (flips && dice.chance(switchedOff ? 50 : 35)) {
        lines.add(Line.of(Verb.REFRESH).with(Setup.SWITCH, switchedOff));
        switchedOff = !switchedOff;
      }
      event();
      if (dice.chance(60)) {
        pause(dice.chance(3) ? 700 : dice.anyOf(1, 1, 2, 4, 10, 40));
      }
    }
    return new Story(lines);
  }

  /** Jobs that come at once to an idle cluster, or one or two that fill it, or neither. */
  private void open() {
    int all = setup.nodes * grain;
    int opening = dice.between(0, 9);
    if (opening < 2) {
      for (int more = dice.between(2, setup.nodes); more > 0; more--) {
        submit();
      }
      pause(2);
      List.copyOf(jobs).forEach(job -> ask(job, 1));
    } else if (opening < 8) {
      Line first = submit();
      boolean shared = dice.chance(45);
      ask(first, 1, grain, shared ? all * dice.between(1, 3) / 4 : all);
      pause(dice.anyOf(3, 20));
      if (shared) {
        ask(submitTo(queueOf(first)), 1, grain, all);
        pause(dice.anyOf(3, 20));
      }
    }
  }

  private void event() {
    if (jobs.size() < 2 || (submitted < 8 && dice.chance(submitted < 4 ? 60 : 35))) {
      Line job = submit();
      if (dice.chance(85)) {
        ask(job, 1);
      }
    } else if (nodeEvents && dice.chance(35)) {
      nodeEvent();
    } else if (adminEvents && dice.chance(30)) {
      adminEvent();
    } else {
      jobEvent(dice.any(jobs));
    }
  }

  private void jobEvent(Line job) {
    String name = job.subject();
    switch (dice.between(0, 11)) {
      case 0, 1, 2 -> lines.add(Line.of(Verb.FINISH, name).with("count", dice.anyOf(1, 2, 4, 16)));
      case 3 -> lines.add(Line.of(Verb.RELEASE, name).with("count", dice.anyOf(1, 2, 8)));
      case 4 -> lines.add(Line.of(dice.chance(50) ? Verb.RESTATE : Verb.STALL, name));
      case 5, 6 -> lines.add(Line.of(job.has("am") ? Verb.FAIL : Verb.RESTATE, name));
      case 7 -> lines.add(Line.of(Verb.MOVE, name).with("queue", dice.any(setup.leaves)));
      case 8 -> {
        jobs.remove(job);
        lines.add(Line.of(dice.chance(60) ? Verb.END : Verb.KILL, name));
      }
      default -> ask(job, job.has("heddle.gang") ? 1 : dice.between(1, 3));
    }
  }

  private void nodeEvent() {
    String node = dice.any(nodes);
    int kind = dice.between(0, 9);
    if (kind < 2) {
      join();
    } else if (kind < 4 && !troubled.isEmpty()) {
      lines.add(Line.of(Verb.RESTORE, troubled.remove(0)));
    } else if (kind < 7 && !setup.labels.isEmpty()) {
      lines.add(dice.maybe(60, Line.of(Verb.RELABEL, node), "label", dice.any(setup.labels)));
    } else if (kind < 6 && setup.kinds) {
      lines.add(Line.of(Verb.RETAG, node).with("kind", dice.anyOf("spot", "firm")));
    } else {
      troubled.add(node);
      lines.add(
          Line.of(
              dice.any(List.of(Verb.DRAIN, Verb.SILENCE, Verb.SICKEN, Verb.BREAK, Verb.LEAVE)),
              node));
    }
  }

  private void adminEvent() {
    Line refresh = Line.of(Verb.REFRESH);
    String leaf = dice.any(setup.leaves) + ".";
    lines.add(
        switch (dice.between(0, 7)) {
          case 0, 1, 2 -> Line.of(Verb.RESTART);
          case 3 -> refresh.with(leaf + "user-limit-factor", dice.anyOf(1, 3, 100));
          case 4 -> refresh.with(leaf + "minimum-user-limit-percent", dice.anyOf(25, 100));
          case 5 -> refresh.with(leaf + "maximum-capacity", dice.anyOf(90, 100));
          case 6 -> refresh.with(leaf + "heddle.max-per-host", dice.anyOf("1", "3", "none"));
          default -> refresh.with(leaf + "heddle.policy", dice.anyOf("spread", "pack"));
        });
  }

  private void join() {
    String name = "n" + (nodes.size() + 1);
    Line node =
        Line.of(Verb.NODE, name)
            .with("mb", uneven && dice.chance(40) ? setup.nodeMb / 2 : setup.nodeMb);
    node = setup.nodeVcores == 64 ? node : node.with("vcores", setup.nodeVcores);
    node = dice.maybe(nodes.isEmpty() && setup.gpus ? 100 : withGpus, node, "gpus", 8);
    node = racks == 1 ? node : node.with("rack", nodes.size() % racks);
    node = dice.chance(labelled) ? node.with("label", dice.any(setup.labels)) : node;
    String kind = nodes.isEmpty() ? "firm" : dice.anyOf("spot", "spot", "firm");
    node = dice.maybe(setup.kinds ? 90 : 0, node, "kind", kind);
    nodes.add(name);
    lines.add(node);
  }

  private Line submit() {
    if (!jobs.isEmpty() && dice.chance(15)) {
      return submitTo(queueOf(dice.any(jobs)));
    }
    boolean onDemand = !setup.newLeaves.isEmpty() && dice.chance(40);
    String queue = dice.any(onDemand ? setup.newLeaves : setup.leaves);
    // Most faults need a second queue.
    boolean taken = jobs.stream().map(StoryDraw::queueOf).anyMatch(queue::equals);
    return submitTo(taken ? dice.any(setup.leaves) : queue);
  }

  private static String queueOf(Line job) {
    return job.text("queue", job.text("user", ""));
  }

  private Line submitTo(String queue) {
    Line job = Line.of(Verb.JOB, "j" + ++submitted);
    // A name that is no path is that of a user, who is mapped to a queue of their own.
    job =
        queue.startsWith("root.")
            ? job.with("queue", queue).with("user", dice.any(SetupDraw.USERS))
            : job.with("user", queue);
    job = dice.maybe(priorities ? 75 : 0, job, "priority", Math.min(10, submitted));
    if (dice.chance(managed)) {
      job = dice.maybe(40, job.with("am", dice.anyOf(1024, 2048)), "keep", true);
    }
    job =
        dice.maybe(
            setup.caps ? (submitted == 1 ? 20 : 45) : 0,
            job,
            "heddle.max-per-host",
            dice.anyOf(1, 1, 2));
    job = dice.maybe(setup.caps ? 12 : 0, job, "heddle.max-per-rack", dice.anyOf(1, 2, 4));
    job = dice.maybe(setup.kinds ? 20 : 0, job, "heddle.nodes.require", setup.kindRule());
    job = dice.maybe(setup.kinds ? 10 : 0, job, "heddle.nodes.prefer", setup.kindRule());
    if (setup.gangs && dice.chance(submitted == 1 ? 10 : 60)) {
      job = job.with("heddle.gang", dice.chance(50) ? 2 : dice.between(3, setup.nodes + 2));
      job = dice.maybe(20, job, "heddle.gang.timeout", dice.anyOf("20s", "24h"));
    }
    jobs.add(job);
    lines.add(job);
    return job;
  }

  private void ask(Line job, int id) {
    int gang = Integer.parseInt(job.text("heddle.gang", "1"));
    int perNode = dice.chance(gang > 1 ? 25 : 55) ? grain : dice.anyOf(1, 2, 2, 4);
    int all = setup.nodes * perNode;
    int count =
        gang > 1 && dice.chance(80)
            ? gang + dice.anyOf(0, 0, 0, 2)
            : dice.anyOf(1, 1, 2, 4, all / 4, all / 2, all, all);
    ask(job, id, perNode, count);
  }

  /** An ask of which a node holds {@code perNode}, unless the id has its shape already. */
  private void ask(Line job, int id, int perNode, int count) {
    Line ask = Line.of(Verb.ASK, job.subject());
    ask = (id == 1 ? ask : ask.with("id", id)).with("count", count);
    int mb = setup.nodeMb / perNode;
    ask = ask.with("mb", dice.chance(15) ? mb * 11 / 16 : mb);
    ask = dice.maybe(25, ask, "vcores", Math.max(1, setup.nodeVcores / perNode / dice.anyOf(1, 2)));
    if (setup.gpus && dice.chance(55)) {
      ask = ask.with("gpus", Math.max(1, 8 / perNode));
      ask = dice.maybe(60, ask, "mb", setup.nodeMb / 16);
    }
    ask = dice.maybe(id == 1 ? 0 : 60, ask, "priority", dice.between(0, 2));
    if (!setup.labels.isEmpty() && dice.chance(40)) {
      ask = ask.with("label", dice.any(setup.labels));
    } else if (dice.chance(8)) {
      ask = ask.with("near", dice.any(nodes));
    }
    ask = lives.maybe(turnover, ask, "life", lives.anyOf(4, 10, 10, 25));
    Line first = firstAsks.putIfAbsent(job.subject() + "/" + id, ask);
    lines.add(first == null ? ask : first.with("count", count));
  }

  private void pause(int seconds) {
    lines.add(Line.of(Verb.WAIT).with("seconds", seconds));
  }
}
