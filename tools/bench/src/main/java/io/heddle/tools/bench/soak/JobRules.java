package io.heddle.tools.bench.soak;

import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.sim.SimRacks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;

/** The rules that one job's tags give. */
record JobRules(int gang, int perHost, int perRack, boolean spotOnly) {
  private static final int NO_CAP = Integer.MAX_VALUE;

  static JobRules draw(Plan plan, Dice dice) {
    boolean ruled = plan.has(Ingredient.RULES);
    return new JobRules(
        plan.has(Ingredient.GANGS) && dice.chance(30) ? dice.between(2, 6) : 1,
        ruled && dice.chance(40) ? dice.anyOf(1, 1, 2) : NO_CAP,
        ruled && dice.chance(15) ? dice.anyOf(2, 4) : NO_CAP,
        ruled && dice.chance(20));
  }

  Set<String> tags() {
    Set<String> tags = new HashSet<>();
    if (gang > 1) {
      tags.add("heddle.gang=" + gang);
    }
    if (perHost != NO_CAP) {
      tags.add("heddle.max-per-host=" + perHost);
    }
    if (perRack != NO_CAP) {
      tags.add("heddle.max-per-rack=" + perRack);
    }
    if (spotOnly) {
      tags.add("heddle.nodes.require=kind=spot");
    }
    return tags;
  }

  JobRules withHostCap(int cap) {
    return new JobRules(gang, Math.min(perHost, cap), perRack, spotOnly);
  }

  /**
   * Holds each container that Heddle placed against the older ones that still live, all of which
   * were there when it came.
   *
   * @param live a job's containers at one moment
   */
  void check(Collection<RMContainer> live, Scene scene) {
    List<RMContainer> oldestFirst = new ArrayList<>(live);
    // What a container gains or gives up is itself one, until the master has heard of it.
    oldestFirst.removeIf(
        one ->
            isMaster(one)
                || one.getState() == RMContainerState.NEW
                || one.getAllocatedSchedulerKey().getContainerToUpdate() != null);
    oldestFirst.sort(Comparator.comparing(RMContainer::getContainerId));
    Map<String, Integer> counts = new HashMap<>();
    for (RMContainer container : oldestFirst) {
      String host = container.getNodeId().getHost();
      int onHost = counts.merge(host, 1, Integer::sum);
      int inRack = counts.merge(SimRacks.rackOf(host), 1, Integer::sum);
      boolean spot = scene.machines().isSpot(container.getNodeId());
      if ((onHost > perHost || inRack > perRack || (spotOnly && !spot))
          && scene.operator().hasBeenOnSince(container.getCreationTime())) {
        scene
            .journal()
            .fail(
                Check.RULES_HOLD,
                "%s is number %d on its %s host and %d in its rack, under %s"
                    .formatted(
                        container.getContainerId(),
                        onHost,
                        spot ? "spot" : "firm",
                        inRack,
                        tags()));
      }
    }
  }

  /** Hadoop marks a master's container only once it is launched. No other ask has its priority. */
  private static boolean isMaster(RMContainer container) {
    return container.getAllocatedPriority().getPriority() == 0;
  }
}
