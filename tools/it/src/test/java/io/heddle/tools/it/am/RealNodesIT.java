package io.heddle.tools.it.am;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.NodeSource;
import io.heddle.examples.ExampleMaster;
import io.heddle.examples.ExampleService;
import io.heddle.examples.ExampleTraining;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The allocator on real NodeManagers, with every master behind the interceptor. */
@Tag("long")
class RealNodesIT {
  private static final int HOSTS = 3;

  private static LocalCluster cluster;
  private static LocalApp failing;

  /** It spends most of its time waiting out the grace, so it runs beside the other tests. */
  @BeforeAll
  static void startClusterAndTheFailingApplication() {
    cluster = LocalCluster.builder().nodes(HOSTS).start();
    failing = LocalApp.submit(cluster, ExampleMaster.class, "" + HOSTS, "exit 3");
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  /** Runs two opportunistic containers on each host, to their end, and prints how that went. */
  public static final class OpportunisticMaster {
    public static void main(String[] args) throws Exception {
      AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
      YarnClient yarn = YarnClient.createYarnClient();
      NMClient nm = NMClient.createNMClient();
      for (var client : List.of(rm, yarn, nm)) {
        client.init(new YarnConfiguration());
        client.start();
      }
      Allocator allocator =
          Allocator.builder(rm, rm.registerApplicationMaster("", -1, ""), NodeSource.of(yarn))
              .heartbeatInterval(Duration.ofMinutes(1))
              .build();
      ContainerGroup group =
          allocator.request(
              GroupSpec.builder("tasks", 2 * HOSTS, Resource.newInstance(128, 1))
                  .executionType(ExecutionType.OPPORTUNISTIC)
                  .maxPerHost(2)
                  .allOrNothing()
                  .build(),
              (self, container) -> {
                // The interceptor numbers its containers from 2^39.
                boolean minted = (container.getId().getContainerId() >> 39 & 1) == 1;
                System.out.println(container.getExecutionType() + " minted " + minted);
                nm.startContainer(
                    container,
                    ContainerLaunchContext.newInstance(
                        null, null, List.of("true"), null, null, null));
              });
      while (group.status().wanted() > 0 && group.status().state() != State.FAILED) {
        allocator.onHeartbeat(rm.allocate(0));
        Thread.sleep(100);
      }
      System.out.println("rounds " + group.status().rounds() + ". " + group);
      rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", null);
    }
  }

  private static List<ContainerId> workersOf(LocalApp app) {
    return app.ranOn().keySet().stream()
        .filter(id -> (id.getContainerId() & ContainerId.CONTAINER_ID_BITMASK) != 1)
        .toList();
  }

  private static List<String> hostsThatRan(LocalApp app) {
    return workersOf(app).stream().map(id -> app.ranOn().get(id).name()).toList();
  }

  @Test
  void interceptorFillsAnOpportunisticGroupUnderItsCapInOneRound() {
    LocalApp app = LocalApp.submit(cluster, OpportunisticMaster.class);

    app.awaitSuccess();

    assertThat(app.masterOutput().lines().filter("OPPORTUNISTIC minted true"::equals)).hasSize(6);
    assertThat(app.masterOutput()).contains("rounds 1.");
    List<String> hosts = hostsThatRan(app);
    assertThat(hosts).hasSize(6).allMatch(host -> Collections.frequency(hosts, host) == 2);
  }

  @Test
  void exampleRunsItsCommandAsWrittenOnEachHost() {
    LocalApp app =
        LocalApp.submit(
            cluster, ExampleMaster.class, "" + HOSTS, "x='a  \"b\"'; echo \"$x\" '`\\'");

    app.awaitSuccess();

    assertThat(hostsThatRan(app)).hasSize(HOSTS).doesNotHaveDuplicates();
    assertThat(workersOf(app))
        .allSatisfy(id -> assertThat(app.logs(id).resolve("stdout")).hasContent("a  \"b\" `\\"));
  }

  @Test
  void exampleWhoseCommandAlwaysFailsEndsWithTheAllocatorsReason() {
    cluster.await("the failure", failing::hasEnded);

    assertThat(failing.report().getFinalApplicationStatus())
        .isEqualTo(FinalApplicationStatus.FAILED);
    assertThat(failing.report().getDiagnostics())
        .contains("too few hosts", "excluded for failing containers");
    List<String> hosts = hostsThatRan(failing);
    assertThat(hosts.stream().map(host -> Collections.frequency(hosts, host)).max(Integer::compare))
        .as("the most failures on one host")
        .hasValue(3);
  }

  @Test
  void trainingExampleStartsAllRanksAgainWhenOneIsLost() {
    // Rank 2 fails the first run once all four have started.
    String command =
        """
        echo $RUN $RANK of $WORLD_SIZE; [ $RUN = 2 ] && exit; cd '%s'; touch rank$RANK; \
        [ $RANK = 2 ] || sleep 600; \
        until [ -e rank0 -a -e rank1 -a -e rank3 ]; do sleep 0.1; done; exit 1"""
            .formatted(cluster.folder());
    LocalApp app = LocalApp.submit(cluster, ExampleTraining.class, "" + HOSTS, command);

    app.awaitSuccess();

    List<ContainerId> all = workersOf(app);
    assertThat(all).hasSize(8);
    assertThat(
            all.subList(4, 8).stream()
                .map(id -> contentOf(app.logs(id).resolve("stdout").toFile()).trim()))
        .containsExactlyInAnyOrder("2 0 of 4", "2 1 of 4", "2 2 of 4", "2 3 of 4");
  }

  @Test
  void serviceExampleRunsOnEveryHostAndStartsAFailedServerAgain() throws Exception {
    Path once = cluster.folder().resolve("failed-once");
    LocalApp app =
        LocalApp.submit(cluster, ExampleService.class, "mkdir '" + once + "' && exit 1; sleep 600");
    try {
      cluster.await("the servers and one restart", () -> workersOf(app).size() == HOSTS + 1);

      assertThat(Set.copyOf(hostsThatRan(app))).hasSize(HOSTS);
      assertThat(app.masterOutput()).contains("with exit status 1");
    } finally {
      cluster.yarn().killApplication(app.id());
    }
  }
}
