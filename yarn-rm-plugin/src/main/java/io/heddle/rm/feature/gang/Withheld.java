package io.heddle.rm.feature.gang;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * One reading of a gang's grants. They are charged to the queue and the node, but no call pulls
 * them, so they have no token and no timer.
 */
final class Withheld {
  final List<RMContainer> grants = new ArrayList<>();
  final Set<String> partitions = new HashSet<>();
  final Resource total = Resources.createResource(0, 0);

  /** Whether a worker runs already, kept from an earlier attempt or ResourceManager. */
  boolean anyRuns;

  /** How many containers of any kind the application had. */
  int seen;

  Withheld(FiCaSchedulerApp app) {
    app.getLiveContainers().forEach(this::add);
  }

  void add(RMContainer container) {
    seen++;
    if (container.getExecutionType() != ExecutionType.GUARANTEED
        || container.isAMContainer()
        || container.getAllocatedSchedulerKey().getContainerToUpdate() != null) {
      return;
    }
    anyRuns |= container.getState() == RMContainerState.RUNNING;
    if (container.getState() == RMContainerState.ALLOCATED) {
      grants.add(container);
      partitions.add(container.getNodeLabelExpression());
      Resources.addTo(total, container.getAllocatedResource());
    }
  }

  int count() {
    return grants.size();
  }
}
