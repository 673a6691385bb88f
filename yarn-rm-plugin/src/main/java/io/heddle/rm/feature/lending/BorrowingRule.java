package io.heddle.rm.feature.lending;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Rule;
import io.heddle.rm.queues.QueueKeys;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Says who may run in lent room. */
final class BorrowingRule {
  private final Asks asks;
  private final Features features;

  BorrowingRule(Asks asks, Features features) {
    this.asks = asks;
    this.features = features;
  }

  /** Its queue or its tags must say so, and it must be able to lose one container alone. */
  boolean allows(FiCaSchedulerApp app) {
    return asks.rule(app, LendingSettings.USE_LENT_ROOM).orElse(false)
        && features.lostTogether(app) == 1;
  }

  /** No AM may, no update, and nothing that needs a device. */
  boolean allows(Ask ask) {
    return allows(ask.app)
        && !ask.isMaster()
        && !ask.isUpdate()
        && !Amounts.hasDevices(ask.resource);
  }

  /** Null unless the ask could borrow, and no one has said whether it may. */
  @Nullable Advice adviceFor(Ask ask) {
    return !asks.rule(ask.app, LendingSettings.USE_LENT_ROOM).isPresent()
            && features.lostTogether(ask.app) == 1
            && !ask.isUpdate()
            && !Amounts.hasDevices(ask.resource)
        ? Advice.set(
            QueueKeys.of(
                (CSQueue) ask.app.getQueue(), Rule.PREFIX + LendingSettings.USE_LENT_ROOM.name()),
            true)
        : null;
  }

  boolean allows(RMContainer container) {
    FiCaSchedulerApp app = asks.applicationOf(container);
    return app != null
        && allows(app)
        && !container.isAMContainer()
        && container.getExecutionType() == ExecutionType.GUARANTEED
        && !Amounts.hasDevices(container.getAllocatedResource());
  }
}
