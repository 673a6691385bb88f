package io.heddle.rm.score;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.index.Scorer;
import org.apache.hadoop.classification.InterfaceAudience;

/** Fullest first, up to a threshold: {@code score = weighted mean of free / total}. */
@InterfaceAudience.Private
public final class PackScorer implements Scorer {
  private final double[] weights;
  private final double threshold;

  /** Takes one weight per type, and the share of each node to pack up to. */
  public PackScorer(double[] weights, double threshold) {
    this.weights = weights.clone();
    this.threshold = threshold;
  }

  @Override
  public double score(NodeState node) {
    double free = 0;
    double weight = 0;
    for (int type = 0; type < node.types(); type++) {
      if (node.total(type) > 0) {
        free += weights[type] * (1 - node.utilisation(type));
        weight += weights[type];
      }
    }
    return weight > 0 ? free / weight : 0;
  }

  @Override
  public double tieBreak(NodeState node) {
    return (double) node.total(0);
  }

  @Override
  public long preferredRoom(NodeState node, int type) {
    return Math.max(0, (long) (threshold * node.total(type)) - node.used(type));
  }
}
