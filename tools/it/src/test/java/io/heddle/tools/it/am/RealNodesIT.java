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
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.DecommissionType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The allocator on real NodeManagers, with every master behind the interceptor. */
@Tag("long")
class RealNodesIT {
  private static final int HOSTS = 3;

  private static LocalCluster cluster;
  private static LocalApp failing;
  private static Path excluded;

  /** It spends most of its time waiting out the grace, so it runs beside the other tests. */
  @BeforeAll
  static void startClusterAndTheFailingApplication(@TempDir Path folder) throws IOException {
    excluded = Files.createFile(folder.resolve("excluded"));
    cluster =
        LocalCluster.builder()
            .nodes(HOSTS)
            .set(YarnConfiguration.RM_NODES_EXCLUDE_FILE_PATH, excluded)
            .set("yarn.scheduler.capacity.maximum-am-resource-percent", 0.5)
            .start();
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

  /** Returns, by container, the rank that each process of an application has printed. */
  private static Map<ContainerId, String> ranksOf(LocalApp app) {
    Map<ContainerId, String> ranks = new TreeMap<>();
    for (ContainerId id : workersOf(app)) {
      File output = app.logs(id).resolve("stdout").toFile();
      if (output.length() > 0) {
        ranks.put(id, contentOf(output).trim());
      }
    }
    return ranks;
  }

  private static void decommission(String hosts) throws Exception {
    Files.writeString(excluded, hosts);
    ResourceManagerAdministrationProtocol admin =
        ClientRMProxy.createRMProxy(cluster.conf(), ResourceManagerAdministrationProtocol.class);
    admin.refreshNodes(RefreshNodesRequest.newInstance(DecommissionType.GRACEFUL, 600));
    RPC.stopProxy(admin);
  }

  @Test
  void elasticExamplesGrowAndMoveOffADrainingHostWithNoGap() throws Exception {
    cluster.await("the application that counts hosts to end", failing::hasEnded);
    String command = "echo $RANK; sleep 600";
    LocalApp service = LocalApp.submit(cluster, ExampleService.class, "--servers", "1:2", command);
    LocalApp training = LocalApp.submit(cluster, ExampleTraining.class, "1:2", command);
    try {
      cluster.await("both to grow", () -> ranksOf(service).size() + ranksOf(training).size() == 5);
      assertThat(ranksOf(service).values()).containsExactly("0", "1");
      assertThat(ranksOf(training).values()).containsExactlyInAnyOrder("0", "1", "2");
      // The servers and the workers each have two of the three hosts, so one host has both.
      Map<String, ContainerId> servers = byHost(service, "");
      Map<String, ContainerId> workers = byHost(training, "0");
      String host =
          servers.keySet().stream().filter(workers::containsKey).findFirst().orElseThrow();

      decommission(host);

      checkMove(service, servers.get(host), 3);
      checkMove(training, workers.get(host), 4);
    } finally {
      decommission("");
      cluster.yarn().killApplication(service.id());
      cluster.yarn().killApplication(training.id());
    }
  }

  private static Map<String, ContainerId> byHost(LocalApp app, String exceptRank) {
    return ranksOf(app).entrySet().stream()
        .filter(each -> !each.getValue().equals(exceptRank))
        .map(Map.Entry::getKey)
        .collect(Collectors.toMap(id -> app.ranOn().get(id).name(), id -> id));
  }

  private static void checkMove(LocalApp app, ContainerId old, int started) {
    cluster.await(
        "the move",
        () -> app.masterOutput().contains("Released " + old) && ranksOf(app).size() == started);
    ContainerId successor = workersOf(app).get(started - 1);

    assertThat(ranksOf(app).get(successor)).isEqualTo(ranksOf(app).get(old));
    assertThat(app.ranOn().get(successor)).isNotEqualTo(app.ranOn().get(old));
    assertThat(app.masterOutput()).containsSubsequence("Started " + successor, "Released " + old);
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
