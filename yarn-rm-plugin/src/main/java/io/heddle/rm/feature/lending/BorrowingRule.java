package io.heddle.rm.feature.lending;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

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

  boolean allows(RMContainer container) {
    FiCaSchedulerApp app = asks.applicationOf(container);
    return app != null
        && allows(app)
        && !container.isAMContainer()
        && container.getExecutionType() == ExecutionType.GUARANTEED
        && !Amounts.hasDevices(container.getAllocatedResource());
  }
}
