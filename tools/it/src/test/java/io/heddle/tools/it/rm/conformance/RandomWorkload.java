package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.SHARED;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A random cluster, queue configuration and set of applications, all fixed by one seed. */
record RandomWorkload(
    long seed, List<Machine> machines, Map<String, QueueSpec> queues, List<App> apps) {
  /** Each parent's children. The shape is fixed so that a refresh can apply any workload. */
  static final Map<String, List<String>> CHILDREN =
      new TreeMap<>(
          Map.of(
              "root", List.of("a", "p", "q"),
              "root.p", List.of("b", "c"),
              "root.q", List.of("d", "e")));

  static final List<String> LEAVES =
      List.of("root.a", "root.p.b", "root.p.c", "root.q.d", "root.q.e");

  record Machine(int gb, int vcores, String partition) {}

  /** Capacities are percentages of the parent's, the same in every partition. */
  record QueueSpec(int capacity, int maximum, int userLimitFactor, int userPercent, boolean fair) {}

  /** An ask made in some round, whose containers each run for some rounds. */
  record Task(int round, int rounds, Ask ask, List<Integer> machines, boolean strict) {}

  record App(String queue, String user, List<Integer> blacklist, List<Task> tasks) {}

  static RandomWorkload random(long seed) {
    Random random = new Random(seed);
    List<Machine> machines = new ArrayList<>();
    for (int i = 8 + random.nextInt(8); i > 0; i--) {
      machines.add(new Machine(pick(random, 8, 16, 16, 32), pick(random, 16, 32), ""));
    }
    for (String partition : List.of(EXCLUSIVE, SHARED)) {
      for (int i = 1 + random.nextInt(2); i > 0; i--) {
        machines.add(new Machine(16, 16, partition));
      }
    }
    List<App> apps = new ArrayList<>();
    for (int i = 6 + random.nextInt(5); i > 0; i--) {
      apps.add(app(random, machines.size()));
    }
    return new RandomWorkload(seed, machines, queues(random), apps);
  }

  /** The queues' settings, as {@link ScenarioCluster#configure} takes them. */
  String[] settings() {
    List<String> lines = new ArrayList<>();
    CHILDREN.forEach((parent, names) -> lines.add(parent + ".queues=" + String.join(",", names)));
    queues.forEach(
        (path, queue) -> {
          for (String label : List.of("", EXCLUSIVE, SHARED)) {
            String prefix = label.isEmpty() ? path : path + ".accessible-node-labels." + label;
            lines.add(prefix + ".capacity=" + queue.capacity());
            lines.add(prefix + ".maximum-capacity=" + queue.maximum());
          }
          if (LEAVES.contains(path)) {
            lines.add(path + ".user-limit-factor=" + queue.userLimitFactor());
            lines.add(path + ".minimum-user-limit-percent=" + queue.userPercent());
            lines.add(path + ".ordering-policy=" + (queue.fair() ? "fair" : "fifo"));
          }
        });
    return lines.toArray(String[]::new);
  }

  /** A queue's guaranteed fraction of a partition. */
  double share(String path) {
    return path.equals("root") ? 1 : share(parent(path)) * queues.get(path).capacity() / 100;
  }

  /** The largest fraction of a partition that a queue may use. */
  double maximum(String path) {
    return path.equals("root") ? 1 : maximum(parent(path)) * queues.get(path).maximum() / 100;
  }

  @Override
  public String toString() {
    return "seed " + seed;
  }

  private static String parent(String path) {
    return path.substring(0, path.lastIndexOf('.'));
  }

  private static Map<String, QueueSpec> queues(Random random) {
    Map<String, QueueSpec> queues = new TreeMap<>();
    CHILDREN.forEach(
        (parent, names) -> {
          int[] capacities = new int[names.size()];
          Arrays.fill(capacities, 20);
          for (int left = 100 - 20 * names.size(); left > 0; left -= 20) {
            capacities[random.nextInt(names.size())] += 20;
          }
          for (int i = 0; i < names.size(); i++) {
            int maximum = Math.min(100, capacities[i] + pick(random, 0, 20, 100, 100));
            queues.put(
                parent + "." + names.get(i),
                new QueueSpec(
                    capacities[i],
                    maximum,
                    pick(random, 1, 2, 100),
                    pick(random, 25, 50, 100),
                    random.nextBoolean()));
          }
        });
    return queues;
  }

  private static App app(Random random, int machines) {
    List<Task> tasks = new ArrayList<>();
    for (int i = 2 + random.nextInt(3); i > 0; i--) {
      int gb = pick(random, 1, 1, 2, 2, 4, 8, 12);
      Ask ask =
          Ask.of(1 + random.nextInt(gb > 4 ? 3 : 12), gb)
              .vcores(pick(random, 1, 1, 2, 4))
              .priority(1 + random.nextInt(3));
      if (random.nextInt(6) == 0) {
        ask = ask.label(random.nextBoolean() ? EXCLUSIVE : SHARED);
      }
      List<Integer> wanted = some(random, machines, pick(random, 0, 0, 0, 1, 3));
      boolean strict = !wanted.isEmpty() && random.nextBoolean();
      tasks.add(new Task(random.nextInt(10), 1 + random.nextInt(5), ask, wanted, strict));
    }
    tasks.sort(Comparator.comparingInt(Task::round));
    return new App(
        LEAVES.get(random.nextInt(LEAVES.size())),
        "user" + random.nextInt(3),
        some(random, machines, pick(random, 0, 0, 2, 6)),
        tasks);
  }

  private static List<Integer> some(Random random, int bound, int count) {
    return random.ints(0, bound).distinct().limit(count).boxed().toList();
  }

  private static int pick(Random random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
