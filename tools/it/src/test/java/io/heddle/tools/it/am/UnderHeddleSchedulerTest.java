package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.BRISK;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The allocator under the rules of HeddleScheduler, which no node report shows. */
class UnderHeddleSchedulerTest {
  private static Framework tagged(SimCluster cluster, int gang) {
    SimApp app = cluster.submit("user", s -> s.setApplicationTags(Set.of("heddle.gang=" + gang)));
    return new Framework(cluster, app, BRISK, nodes -> nodes);
  }

  private static List<ContainerGroup> job(Framework framework) {
    return framework.allocator.requestTogether(
        List.of(
            GroupSpec.builder("chief", 1, wholeHost()).build(),
            GroupSpec.builder("workers", 4, wholeHost()).maxPerHost(1).build()),
        framework);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void gangFindsTheFewHostsThatItsQueueMayUse(int tag) {
    try (SimCluster cluster =
        SimCluster.builder()
            .heddle()
            .set("yarn.scheduler.capacity.root.default.heddle.nodes.require", "pool=train")
            .start()) {
      List<String> allowed =
          cluster.addNodes(40, wholeHost()).subList(23, 29).stream().map(SimNode::host).toList();
      cluster.admin().setAttribute(allowed, "pool", "train");
      try (Framework framework = tag == 1 ? new Framework(cluster, BRISK) : tagged(cluster, tag)) {
        framework.fill(job(framework).get(0));

        assertThat(hostsOf(framework.granted)).hasSize(5).isSubsetOf(allowed);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"one by one", "allOrNothing", "together"})
  void taggedGangKeepsTheRoomThatItHasGatheredAndUsesUpNoRounds(String kind) {
    try (SimCluster cluster = SimCluster.builder().heddle().start()) {
      List<SimNode> hosts = cluster.addNodes(6, wholeHost());
      Filler filler = new Filler(cluster, hosts.subList(0, 3), wholeHost());
      try (Framework framework = tagged(cluster, 5)) {
        GroupSpec.Builder spec = GroupSpec.builder("workers", 5, wholeHost()).maxPerHost(1);
        ContainerGroup group =
            switch (kind) {
              case "together" -> job(framework).get(1);
              case "allOrNothing" -> framework.request(spec.allOrNothing());
              default -> framework.request(spec);
            };
        // Sixty intervals are twice the longest time-out of a round.
        long end = System.nanoTime() + BRISK.multipliedBy(60).toNanos();
        framework.runUntil("a long wait", () -> System.nanoTime() > end && framework.live() == 3);
        framework.runUntilItSays(group, Reason.NO_ROOM, "heddle.gang");
        assertThat(framework.granted).isEmpty();

        filler.close();
        framework.fill(group);

        assertThat(hostsOf(framework.granted)).hasSize(5).doesNotHaveDuplicates();
        assertThat(group.status().rounds()).isOne();
      }
    }
  }
}
