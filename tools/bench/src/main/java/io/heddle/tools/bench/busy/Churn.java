package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;

/**
 * What keeps a cluster from standing still. In each step 2% of the applications are replaced, and
 * two nodes begin to drain. They are replaced five steps later, so that ten are always draining. A
 * cluster of under 2,000 nodes changes fewer, in proportion. Every third step has a round of
 * preemption.
 */
final class Churn {
  private static final double SHARE_OF_APPLICATIONS = 0.02;
  private static final double SHARE_OF_NODES = 0.001;
  private static final int MOST_NODES = 2;
  private static final int STEPS_OF_DRAINING = 5;
  private static final int STEPS_PER_ROUND = 3;

  private final Steps play;
  private final Random dice = new Random(2);
  private final Deque<SimNode> draining = new ArrayDeque<>();
  private double applicationsDue;
  private double nodesDue;
  private int parts;

  Churn(Steps play) {
    this.play = play;
  }

  /** Plays one of the equal parts of a step, so that no scheduler gets its events in a batch. */
  void playPart(int partsOfAStep) {
    Shape shape = play.cluster.shape;
    for (applicationsDue += SHARE_OF_APPLICATIONS * shape.apps() / partsOfAStep;
        applicationsDue >= 1;
        applicationsDue--) {
      play.replaceApplication(dice.nextInt(shape.apps()));
    }
    double nodes = Math.min(MOST_NODES, SHARE_OF_NODES * shape.nodes());
    for (nodesDue += nodes / partsOfAStep; nodesDue >= 1; nodesDue--) {
      if (draining.size() >= STEPS_OF_DRAINING * nodes) {
        play.replaceNode(draining.remove());
      }
      List<SimNode> inService =
          play.cluster.sim.nodes().stream().filter(node -> !draining.contains(node)).toList();
      draining.add(inService.get(dice.nextInt(inService.size())));
      play.cluster.sim.admin().decommission(draining.getLast().id());
    }
    if (++parts % (STEPS_PER_ROUND * partsOfAStep) == 0) {
      play.cluster.sim.runPreemptionPolicy();
    }
  }
}
