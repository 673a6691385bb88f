package io.heddle.tools.bench.packing;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Outcome;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The peer, as a plain loop over all nodes: the node that fits with the least {@code free vcores /
 * most vcores of any node + free GPUs / most GPUs of any node}.
 */
final class BestFit {
  static final Scheme SCHEME = new Scheme("best-fit", "Best fit on vcores and GPUs", Map.of());

  private BestFit() {}

  static Outcome run(Workload workload) {
    List<String> types = workload.types();
    long[][] free =
        workload.nodes().stream().map(node -> node.size().amountsOf(types)).toArray(long[][]::new);
    double[] worth = new double[types.size()];
    for (String counted : List.of(Size.VCORES, Size.GPU)) {
      int type = types.indexOf(counted);
      if (type >= 0) {
        worth[type] = 1.0 / Arrays.stream(free).mapToLong(node -> node[type]).max().orElse(1);
      }
    }
    int[] placements = new int[workload.requests().size()];
    for (int i = 0; i < placements.length; i++) {
      Size size = workload.requests().get(i).size();
      boolean typesExist = types.containsAll(size.amounts().keySet());
      placements[i] = typesExist ? place(size.amountsOf(types), free, worth) : Outcome.REFUSED;
    }
    return new Outcome(SCHEME, workload, placements);
  }

  private static int place(long[] request, long[][] free, double[] worth) {
    int best = Outcome.REFUSED;
    double least = Double.POSITIVE_INFINITY;
    for (int node = 0; node < free.length; node++) {
      double left = 0;
      for (int type = 0; type < request.length; type++) {
        long amount = free[node][type];
        left += amount < request[type] ? Double.POSITIVE_INFINITY : amount * worth[type];
      }
      if (left < least) {
        best = node;
        least = left;
      }
    }
    for (int type = 0; best != Outcome.REFUSED && type < request.length; type++) {
      free[best][type] -= request[type];
    }
    return best;
  }
}
