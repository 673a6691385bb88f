package io.heddle.rm.score;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.index.Scorer;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Least utilised first: {@code score = max over types of weight * used / total}.
 *
 * <p>The busiest type decides, not the mean, so that a type which is plentiful everywhere cannot
 * make a node that is short of another look idle. Ties go to the lower weighted sum, and between
 * empty nodes to the one with more memory.
 */
@InterfaceAudience.Private
public final class SpreadScorer implements Scorer {
  private final double[] weights;

  /** Takes one weight, 0 or more, per type. */
  public SpreadScorer(double[] weights) {
    this.weights = weights.clone();
  }

  @Override
  public double score(NodeState node) {
    double busiest = 0;
    for (int type = 0; type < node.types(); type++) {
      busiest = Math.max(busiest, weights[type] * node.utilisation(type));
    }
    return busiest;
  }

  @Override
  public double tieBreak(NodeState node) {
    double sum = 0;
    for (int type = 0; type < node.types(); type++) {
      sum += weights[type] * node.utilisation(type);
    }
    return sum > 0 ? sum : -(double) node.total(0);
  }

  /** All but what {@link KeptRoom} keeps. */
  @Override
  public long preferredRoom(NodeState node, int type) {
    return node.room(type) - node.kept(type);
  }
}
