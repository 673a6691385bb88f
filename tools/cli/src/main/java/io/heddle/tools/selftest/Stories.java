package io.heddle.tools.selftest;

import io.heddle.rm.policy.PackPolicy;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** What the stories on the simulated cluster have in common. */
final class Stories {
  static final String CAPACITY = CapacitySchedulerConfiguration.PREFIX;

  /** One policy, Pack, under whichever scheduler. */
  static final Map<String, String> PACK =
      Scheme.SINGLE.withPolicy("pack", PackPolicy.class).settings();

  private static final int ROUNDS = 20;

  private Stories() {}

  static Resource gb(int gigabytes) {
    return Resource.newInstance(gigabytes * 1024L, 1);
  }

  static ResourceRequest anywhere(int count, int gigabytes) {
    return SimApp.ask(1, gb(gigabytes), count);
  }

  /** Asks, and returns all that some rounds of heartbeats and calls bring. */
  static List<Container> obtain(SimApp app, ResourceRequest... asks) {
    List<Container> granted = new ArrayList<>(app.allocate(asks));
    for (int round = 0; round < ROUNDS; round++) {
      app.cluster().heartbeatAll();
      granted.addAll(app.allocate());
    }
    return granted;
  }

  static int nodesOf(List<Container> containers) {
    return containers.stream().map(Container::getNodeId).collect(Collectors.toSet()).size();
  }
}
