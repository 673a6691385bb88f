package io.heddle.tools.bench.packing;

import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Made-up clusters and request mixes. Each row is a count or weight, then GB, vcores and GPUs. */
final class SyntheticScenarios {
  private static final int[][] UNIFORM = {{300, 1024, 128, 8}};
  private static final int[][] MIXED = {
    {120, 512, 64, 8}, {120, 256, 64, 4}, {100, 128, 32, 1}, {160, 512, 96, 0}
  };
  private static final int[][] LEAN = {{150, 256, 48, 8}, {150, 768, 128, 4}};
  private static final int[][] NO_GPUS = {{100, 384, 64, 0}, {100, 128, 32, 0}};

  private static final int[][] TRAINING = {
    {30, 64, 8, 1},
    {12, 128, 24, 1},
    {12, 128, 16, 2},
    {8, 384, 48, 4},
    {5, 896, 112, 8},
    {23, 64, 16, 0},
    {10, 256, 32, 0}
  };
  private static final int[][] SERVING = {
    {35, 16, 4, 1}, {20, 32, 8, 1}, {10, 64, 12, 1}, {6, 96, 16, 2},
    {3, 192, 32, 4}, {25, 16, 8, 0}, {15, 64, 16, 0}, {20, 8, 2, 0}
  };
  private static final int[][] PIPELINES = {
    {20, 24, 4, 1},
    {10, 48, 10, 1},
    {6, 64, 12, 2},
    {1, 200, 40, 8},
    {40, 32, 8, 0},
    {15, 96, 12, 0},
    {30, 8, 4, 0}
  };
  private static final int[][] BATCH = {
    {10, 32, 4, 0}, {18, 4, 2, 0}, {10, 16, 4, 0}, {2, 100, 16, 0}, {2, 24, 12, 0}
  };

  private SyntheticScenarios() {}

  static List<Scenario> all() {
    return List.of(
        scenario("mixed nodes, serving", MIXED, SERVING),
        scenario("mixed nodes, pipelines", MIXED, PIPELINES),
        scenario("lean GPU nodes, serving", LEAN, SERVING),
        scenario("uniform nodes, training", UNIFORM, TRAINING),
        scenario("no GPUs, batch", NO_GPUS, BATCH));
  }

  private static Scenario scenario(String name, int[][] cluster, int[][] mix) {
    List<Size> sizes = expand(cluster);
    // Ties go to the node that comes first, so no size may always be first.
    Collections.shuffle(sizes, new Random(0));
    List<Node> nodes = new ArrayList<>();
    sizes.forEach(size -> nodes.add(new Node("node-" + nodes.size(), size)));
    return new Scenario(
        name, nodes, expand(mix).stream().map(size -> new Request(name, size)).toList());
  }

  private static List<Size> expand(int[][] rows) {
    List<Size> sizes = new ArrayList<>();
    for (int[] row : rows) {
      Size size = Size.of(row[1] * 1024L, row[2]).with(Size.GPU, row[3]);
      sizes.addAll(Collections.nCopies(row[0], size));
    }
    return sizes;
  }
}
