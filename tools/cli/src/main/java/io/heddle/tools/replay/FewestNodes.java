package io.heddle.tools.replay;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/**
 * The smallest part of a cluster on which a scheme's waits are no longer than given ones. It is
 * found by bisection, and keeps the cluster's mix of hosts.
 */
public record FewestNodes(Scheme scheme, Site site, Times waits) {
  /**
   * Searches, and returns nothing if even the whole cluster will not do.
   *
   * @param whole the scheme's result on the whole cluster
   * @param progress is told of each number of hosts that is tried, and gives that run's listener
   */
  public static Optional<FewestNodes> search(
      History history, Site site, Usage whole, Times allowed, IntFunction<IntConsumer> progress)
      throws BadInputException {
    Scheme scheme = whole.schedule().scheme();
    FewestNodes best = new FewestNodes(scheme, site, whole.schedule().waits());
    if (!best.waits().areNoLongerThan(allowed)) {
      return Optional.empty();
    }
    int tooFew = 0;
    int enough = site.hosts();
    // The answer is mostly near the peak, so the search widens from there before it halves.
    int guess = (int) whole.hosts().peak();
    for (int step = 1; enough - tooFew > 1; step *= 2) {
      int count = guess > tooFew && guess < enough ? guess : (tooFew + enough) / 2;
      Site part = site.withHosts(count);
      Times waits =
          part.firstOversized(history).isPresent()
              ? Times.ofWaits(List.of())
              : Replay.run(history, part, scheme, allowed.total(), progress.apply(count)).waits();
      if (waits.count() > 0 && waits.areNoLongerThan(allowed)) {
        best = new FewestNodes(scheme, part, waits);
        enough = count;
        guess = count - step;
      } else {
        tooFew = count;
        guess = count + step;
      }
    }
    return Optional.of(best);
  }

  /**
   * Orders hosts so that one of each size comes first, and any first few have about the mix of all.
   */
  static List<String> inOrderOfKeeping(List<Node> nodes) {
    Map<String, Size> sizes = new LinkedHashMap<>();
    nodes.forEach(node -> sizes.merge(node.host(), node.size(), Size::plus));
    Map<Size, Integer> totals = new HashMap<>();
    Map<String, Integer> ranks = new HashMap<>();
    sizes.forEach((host, size) -> ranks.put(host, totals.merge(size, 1, Integer::sum) - 1));
    List<String> hosts = new ArrayList<>(sizes.keySet());
    hosts.sort(
        Comparator.comparingDouble(
            host ->
                (double) ranks.getOrDefault(host, 0) / totals.getOrDefault(sizes.get(host), 1)));
    return hosts;
  }
}
