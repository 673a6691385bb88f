package io.heddle.workbench.it.rm.conformance;

import io.heddle.workbench.cluster.sim.SimCluster;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;

/** The Capacity Scheduler's features under HeddleScheduler, on one ResourceManager per mode. */
abstract class CapacityFeatures {
  private static Rig shared;

  @Parameter Mode mode;

  @BeforeParameterizedClassInvocation
  static void start(Mode mode) throws IOException {
    shared =
        new Rig(
            SimCluster.builder().web(),
            Rig.UNDER_TEST,
            mode,
            "yarn.resourcemanager.placement-constraints.handler=scheduler",
            "yarn.resourcemanager.opportunistic-container-allocation.enabled=true");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    shared.close();
  }

  @Nested
  class Limits extends LimitScenarios {
    Limits() {
      super(shared);
    }
  }

  @Nested
  class Ordering extends OrderingScenarios {
    Ordering() {
      super(shared);
    }
  }

  @Nested
  class Partitions extends PartitionScenarios {
    Partitions() {
      super(shared);
    }
  }

  @Nested
  class Nodes extends NodeScenarios {
    Nodes() {
      super(shared);
    }
  }

  @Nested
  class Moves extends MoveScenarios {
    Moves() {
      super(shared);
    }
  }

  @Nested
  class Updates extends UpdateScenarios {
    Updates() {
      super(shared);
    }
  }

  @Nested
  class Preemption extends PreemptionScenarios {
    Preemption() {
      super(shared);
    }
  }

  @Nested
  class Constraints extends SchedulerConstraintScenarios {
    Constraints() {
      super(shared);
    }
  }

  @Nested
  class OwnAllocators extends OwnAllocatorScenarios {
    OwnAllocators() {
      super(shared);
    }
  }

  @Nested
  class Masters extends MasterScenarios {
    Masters() {
      super(shared);
    }
  }

  @Nested
  class Monitoring extends MonitoringScenarios {
    Monitoring() {
      super(shared);
    }
  }
}
