package io.heddle.rm.score;

import static io.heddle.rm.index.NodeState.FIRST_DEVICE;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.index.Scorer;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Tightest fit first. A device is any type but memory and vcores, such as a GPU. Nodes go by:
 *
 * <ol>
 *   <li>the fewest free devices, so that work without GPUs goes where it strands none, and small
 *       GPU requests leave the large gaps alone;
 *   <li>the longest time that they will stay busy anyway, so that the others drain;
 *   <li>in use before empty;
 *   <li>the least free memory and vcores, by {@code sum of weight * log(1 + free)}. That is their
 *       weighted geometric mean, which needs no exchange rate between MB and cores.
 * </ol>
 *
 * <p>Nodes that have reached the threshold come after all others, the least utilised first.
 */
@InterfaceAudience.Private
public final class PackScorer implements Scorer {
  /** More than any weighted sum of logarithms, and small enough to leave that sum its precision. */
  private static final double EMPTY = 1e6;

  /** Likewise, more than any weighted count of devices. */
  private static final double AT_THRESHOLD = 1e12;

  /** Differences below this are rounding errors. */
  private static final double NEGLIGIBLE = 1e-9;

  private final double[] weights;
  private final double threshold;

  /** Takes one weight, from 0 to 1000, per type, and the share of each node to pack up to. */
  public PackScorer(double[] weights, double threshold) {
    this.weights = weights.clone();
    this.threshold = threshold;
  }

  @Override
  public double group(NodeState node) {
    double devices = 0;
    for (int type = FIRST_DEVICE; type < node.types(); type++) {
      devices += weights[type] * node.free(type);
    }
    return Math.min(devices, AT_THRESHOLD - 1) + (isAtThreshold(node) ? AT_THRESHOLD : 0);
  }

  @Override
  public double subgroup(NodeState node) {
    return isAtThreshold(node) ? 0 : (double) node.busySince();
  }

  @Override
  public double score(NodeState node) {
    if (isAtThreshold(node)) {
      return busiestShare(node);
    }
    double free = 0;
    for (int type = 0; type < hostTypes(node); type++) {
      free += weights[type] * Math.log1p((double) node.free(type));
    }
    return node.isEmpty() ? EMPTY + free : free;
  }

  /** The smaller node first, which keeps the larger for what only it can hold. */
  @Override
  public double tieBreak(NodeState node) {
    return (double) node.total(0);
  }

  /** Devices are exempt from the threshold: 80% of a node's one GPU would be none. */
  @Override
  public long preferredRoom(NodeState node, int type) {
    if (threshold == 1 || type >= FIRST_DEVICE || weights[type] == 0) {
      return node.room(type);
    }
    return Math.max(0, (long) (threshold * node.total(type) + NEGLIGIBLE) - node.used(type));
  }

  /**
   * How many more devices the request would strand. A free device is stranded when the node lacks
   * that device's even share of its memory or vcores: {@code stranded = free devices - all devices
   * * min(free share of memory, free share of vcores)}, and at least 0.
   *
   * <p>Where there are no devices, memory and vcores strand each other: what one has free beyond
   * twice the other's free share.
   */
  @Override
  public double harm(NodeState node, long[] request) {
    if (node.types() < FIRST_DEVICE) {
      return 0;
    }
    double harm =
        node.types() == FIRST_DEVICE
            ? strandedShare(node, request)
            : strandedDevices(node, request);
    return harm > NEGLIGIBLE ? harm : 0;
  }

  private double strandedShare(NodeState node, long[] request) {
    if (weights[0] == 0 || weights[1] == 0 || node.total(0) == 0 || node.total(1) == 0) {
      return 0;
    }
    return lopsided(freeShare(node, 0, request[0]), freeShare(node, 1, request[1]))
        - lopsided(freeShare(node, 0, 0), freeShare(node, 1, 0));
  }

  private static double lopsided(double memory, double vcores) {
    return Math.max(0, Math.max(memory, vcores) - 2 * Math.min(memory, vcores));
  }

  private static double freeShare(NodeState node, int type, long taken) {
    return Math.max(0, node.free(type) - taken) / (double) node.total(type);
  }

  private double strandedDevices(NodeState node, long[] request) {
    double shareBefore = 1;
    double shareAfter = 1;
    for (int type = 0; type < FIRST_DEVICE; type++) {
      if (weights[type] > 0 && node.total(type) > 0) {
        shareBefore = Math.min(shareBefore, freeShare(node, type, 0));
        shareAfter = Math.min(shareAfter, freeShare(node, type, request[type]));
      }
    }
    double harm = 0;
    for (int type = FIRST_DEVICE; type < node.types(); type++) {
      double before = Math.max(0, node.free(type) - node.total(type) * shareBefore);
      double after = Math.max(0, node.free(type) - request[type] - node.total(type) * shareAfter);
      harm += weights[type] * (after - before);
    }
    return harm;
  }

  private boolean isAtThreshold(NodeState node) {
    return threshold < 1 && busiestShare(node) >= threshold;
  }

  private double busiestShare(NodeState node) {
    double busiest = 0;
    for (int type = 0; type < hostTypes(node); type++) {
      if (weights[type] > 0) {
        busiest = Math.max(busiest, node.utilisation(type));
      }
    }
    return busiest;
  }

  /** Memory and vcores, or memory alone where the calculator counts nothing else. */
  private static int hostTypes(NodeState node) {
    return Math.min(FIRST_DEVICE, node.types());
  }
}
