package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Has one node held for each ask that Hadoop's own kills were for, until its next container. A
 * third job could otherwise reserve the headroom, or take the room.
 */
final class FreedRoom {
  private static final class Kills {
    final Ask ask;
    final PreemptionRound round;
    final List<TrackedNode> nodes = new ArrayList<>();

    Kills(Ask ask, PreemptionRound round) {
      this.ask = ask;
      this.round = round;
    }
  }

  private final NodeTable nodes;
  private final RoundPlanner planner;
  private final Map<AskState, Kills> sinceLastPass = new LinkedHashMap<>();

  FreedRoom(NodeTable nodes, RoundPlanner planner) {
    this.nodes = nodes;
    this.planner = planner;
  }

  void killed(TrackedNode node, Ask ask, PreemptionRound round) {
    sinceLastPass.computeIfAbsent(ask.state(), none -> new Kills(ask, round)).nodes.add(node);
  }

  /** Comes before a pass, when a round's orders have most often all been carried out. */
  void hold() {
    if (sinceLastPass.isEmpty()) {
      return;
    }
    List<Kills> all = new ArrayList<>(sinceLastPass.values());
    sinceLastPass.clear();
    nodes.catchUp();
    for (Kills kills : all) {
      Ask ask = kills.ask.readAgain();
      if (ask != null && ask.wanted() > 0 && ask.state().holds == 0) {
        planner.holdUntilNextGrant(
            RoundPlan.withoutDebts(kills.round, kills.nodes.get(0).home(), ask), ask, kills.nodes);
      }
    }
  }
}
