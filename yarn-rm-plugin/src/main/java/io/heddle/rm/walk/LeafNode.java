package io.heddle.rm.walk;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.seam.QueueOrderings;
import java.util.Iterator;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.jspecify.annotations.Nullable;

/** A leaf queue. It gives its applications turns in Hadoop's order, within their users' limits. */
final class LeafNode extends QueueNode {
  private final OrderingPolicy<FiCaSchedulerApp> policy;
  private final IteratorSelector selector = new IteratorSelector();
  private final UsersManager users;

  /** Whether applications wait to be admitted, under a share of the limit that Hadoop last saw. */
  private final boolean admits;

  /** The limit of a user of weight 1, once the visit in progress has needed it. */
  private @Nullable Resource usualUserLimit;

  private @Nullable Resource publishedLimit;

  LeafNode(Lane lane, CSQueue queue, @Nullable ParentNode parent, int position) {
    super(lane, queue, parent, position);
    policy = QueueOrderings.ofLeaf(queue);
    users = (UsersManager) queue.getAbstractUsersManager();
    selector.setPartition(lane.partition.name());
    admits =
        lane.partition.name().isEmpty()
            && queue.getNumApplications() > policy.getNumSchedulableEntities();
  }

  @Override
  @Nullable CSAssignment serve(LaneWalk walk, Resource used, Resource limit, Findings findings) {
    QueueLimits limits = findings.limits;
    boolean full = !limits.isBelow(used, limit);
    findings.limited = full || admits;
    if (admits && !limit.equals(publishedLimit)) {
      return serveAsHadoop(walk, limit, findings);
    }
    usualUserLimit = null;
    for (Iterator<FiCaSchedulerApp> apps = policy.getAssignmentIterator(selector);
        apps.hasNext(); ) {
      FiCaSchedulerApp app = apps.next();
      if (full && !limits.mayUnreserve(used, limit, app.getCurrentReservation())) {
        return null;
      }
      if (!Amounts.isAnyAboveZero(
          app.getAppAttemptResourceUsage().getPending(lane.servedPartition()))) {
        continue;
      }
      if (lane.introduced.add(app)) {
        return serveAsHadoop(walk, limit, findings);
      }
      Resource headroom = limits.headroomOf(app, findings.available, lane.partition.name());
      Turn turn = lane.sleepers.lastTurnOf(app, walk.now);
      if (turn == null || !limits.fits(turn.largest, headroom)) {
        Resource toUnreserve = overUserLimit(app, limits);
        if (toUnreserve == null) {

          continue;
        }
        turn = new Turn(walk.newSleep(), limits, headroom);
        ResourceLimits own = new ResourceLimits(limit, toUnreserve);
        own.setHeadroom(findings.available);
        CSAssignment answer = give(app, turn, walk, own);
        if (isProposal(answer)) {
          publish(limit, limits);
          return answer;
        }
        if (answer.getSkippedType() != CSAssignment.SkippedType.OTHER) {
          findings.sleep.include(turn.sleep);
          stop(answer, findings);
          return null;
        }
        if (!turn.limited) {
          lane.sleepers.add(app, turn);
        }
      }
      findings.sleep.include(turn.sleep);
      findings.limited |= turn.limited;
      findings.need(turn.largest);
    }
    return null;
  }

  private CSAssignment give(FiCaSchedulerApp app, Turn turn, LaneWalk walk, ResourceLimits limits) {
    walk.turn = turn;
    try {
      return app.assignContainers(
          lane.scheduler.getClusterResource(), walk, limits, lane.mode, null);
    } finally {
      walk.turn = null;
    }
  }

  /** Hadoop's own way through the leaf. Nothing is learnt from it, so the leaf stays awake. */
  private @Nullable CSAssignment serveAsHadoop(LaneWalk walk, Resource limit, Findings findings) {
    publishedLimit = limit;
    CSAssignment answer =
        queue.assignContainers(
            lane.scheduler.getClusterResource(), walk, new ResourceLimits(limit), lane.mode);
    if (isProposal(answer)) {
      return answer;
    }
    findings.sleep.endBy(walk.now);
    stop(answer, findings);
    return null;
  }

  /** An application has ended the leaf's turn, as a rule to save up headroom for a large ask. */
  private static void stop(CSAssignment answer, Findings findings) {
    findings.limited = true;
    if (answer.getSkippedType() == CSAssignment.SkippedType.QUEUE_LIMIT) {
      findings.keptBack = findings.limits.keptBack(findings.available);
    }
  }

  private @Nullable Resource overUserLimit(FiCaSchedulerApp app, QueueLimits limits) {
    UsersManager.User user = users.getUser(app.getUser());
    if (user == null) {
      return null;
    }
    boolean usual = user.getWeight() == 1;
    Resource limit = usual ? usualUserLimit : null;
    if (limit == null) {
      limit =
          users.getComputedResourceLimitForActiveUsers(
              app.getUser(), lane.scheduler.getClusterResource(), lane.partition.name(), lane.mode);
      usualUserLimit = usual ? limit : usualUserLimit;
    }
    return limits.overUserLimit(app, user, limit, lane.partition.name());
  }

  /** Hadoop takes the headroom of other partitions from the queue's maximum. */
  private void publish(Resource limit, QueueLimits limits) {
    if (lane.partition.name().isEmpty() && !limit.equals(publishedLimit)) {
      limits.publish(queue, limit);
      publishedLimit = limit;
    }
  }

  private static boolean isProposal(CSAssignment answer) {
    return Amounts.isAnyAboveZero(answer.getResource());
  }
}
