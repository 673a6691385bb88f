package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.plan.HostFailures;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/** Decides what follows from the end of one of a group's containers. */
final class Endings {
  private final GroupState group;
  private final GroupRules rules;
  private final AllocatorState allocator;

  /** The groups that were requested together, this one included. */
  private final List<GroupState> peers;

  private int restarts;

  /** Whether this attempt has had the group whole, or has started it again. */
  private boolean started;

  /**
   * A rank for each container that has finished in this run. They run again if the gang restarts.
   */
  private final List<Integer> finished = new ArrayList<>();

  Endings(GroupState group, AllocatorState allocator, List<GroupState> peers) {
    this.group = group;
    this.rules = group.rules;
    this.allocator = allocator;
    this.peers = peers;
  }

  /** Forgets the past, since the framework has set the count anew. */
  void reset() {
    restarts = 0;
    finished.clear();
  }

  /**
   * Acts on the end of a container that was handed over, and is off the group's books.
   *
   * @param leaving whether a successor had been asked for already
   */
  void onEnd(Grant grant, ContainerStatus status, boolean leaving) {
    int exit = status.getExitStatus();
    boolean takenAway = HostFailures.wasTakenAway(exit);
    // A grant that was taken away before the framework heard of it is owed still.
    boolean neverHad = takenAway && allocator.effects.isUnheard(group, grant.id);
    boolean succeeded = exit == ContainerExitStatus.SUCCESS;
    boolean covered = !leaving && group.replacements.standsInFor(grant);
    boolean replaced =
        group.state() != State.CANCELLED
            && (succeeded
                ? rules.restartOnSuccess
                : rules.replaceLost || neverHad || leaving || covered);
    boolean needed = !leaving || group.replacements.awaitsSuccessor(grant);
    if (replaced && !leaving) {
      group.oweReplacement();
      group.ranks.noteHost(grant);
      group.restarts.onLoss(grant.id, group.placeOf(grant), !takenAway, allocator.now());
    } else if (!replaced && needed) {
      group.retire(grant, leaving);
      if (succeeded) {
        finished.add(grant.rank);
      }
    }
    allocator.effects.ended(group, grant.container, status);
    if (!replaced || !needed || !group.isActive()) {
      return;
    }
    if (!takenAway && restarts++ >= rules.maxRestarts) {
      group.giveUp(
          Reason.TOO_MANY_RESTARTS,
          "after " + Diagnosis.plural(rules.maxRestarts, "restart"),
          grant.id + " ended with exit status " + exit);
    } else if (rules.restartTogether && !covered) {
      restartAll();
    }
  }

  void onStart() {
    started = true;
  }

  /** Returns whether a grant would replace a member of a gang that an earlier attempt started. */
  boolean inheritsABrokenGang() {
    return rules.restartTogether
        && !started
        && !group.sizing.runsItsMinimum()
        && peers.stream().anyMatch(peer -> !peer.counted().isEmpty());
  }

  /** Restarts such a gang only once it has a grant, since the member may yet turn up. */
  void advance() {
    if (group.holdsBack() && inheritsABrokenGang()) {
      restartAll();
    }
  }

  private void restartAll() {
    Gang gang = new Gang(allocator);
    for (GroupState peer : peers) {
      if (peer.isActive()) {
        peer.startOver(gang, peer.endings.finished);
        peer.endings.finished.clear();
        peer.endings.onStart();
      }
    }
  }
}
