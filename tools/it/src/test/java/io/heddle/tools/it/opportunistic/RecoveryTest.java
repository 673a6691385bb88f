package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.ids;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.opportunistic.NodeManagers.blacklisting;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.proxy.RpcProxy;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.security.AMRMTokenSecretManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lost messages, restarts and key rolls. */
@Tag("every-version")
class RecoveryTest {
  @RegisterExtension
  static final TestCluster FIXTURE = new TestCluster(withProcessor().recoverable());

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);

  @Test
  void aRepeatedResponseIdGetsTheFirstAnswerAgain() {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();

    AllocateResponse first = am.sendAndForget(Master.request(ask(1, 1024, 12)));
    AllocateResponse again = am.sendAndForget(Master.request(ask(1, 1024, 12)));
    am.restartNodeManager(true);
    AllocateResponse afterRestart = am.send(Master.request(ask(1, 1024, 12)));

    assertThat(first.getAllocatedContainers()).hasSize(9);
    assertThat(again).isEqualTo(first);
    assertThat(afterRestart).isEqualTo(first);
    assertThat(nms.recorded(am.app)).hasSize(9);
    am.release(first.getAllocatedContainers());
    nms.hearOfReleases();
    assertThat(am.drain()).hasSize(3);
  }

  @ParameterizedTest(name = "response lost: {0}, then the NodeManager restarts: {1}")
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void afterAFailedCallARetryGetsTheContainersOnce(boolean responseLost, boolean restart) {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    am.tap.loseNextRequest = !responseLost;
    am.tap.loseNextResponse = responseLost;

    assertThatThrownBy(() -> am.allocate(ask(1, 1024, 6))).hasMessageContaining("lost");
    assertThat(nms.recorded(am.app)).hasSize(responseLost ? 6 : 0);
    if (restart) {
      am.restartNodeManager(true);
    }
    List<Container> granted = new ArrayList<>(am.allocate(ask(1, 1024, 6)));
    assertThat(granted).hasSize(restart && !responseLost ? 0 : 6);
    granted.addAll(am.drain());

    assertThat(ids(granted)).hasSize(6).containsExactlyInAnyOrderElementsOf(nms.recorded(am.app));
  }

  @Test
  void anAskAddedToTheRepeatOfAPlainCallIsServed() {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    am.sendAndForget(Master.request());

    assertThat(am.allocate(ask(1, 1024, 2))).isEmpty();
    assertThat(am.drain()).hasSize(2).allMatch(NodeManagers::isHeddles);
  }

  @Test
  void asksBlacklistAndIdsSurviveTheNodeManagersRestart() {
    List<SimNode> nodes = nms.addNodes(0, 2);
    ProxiedMaster am = nms.startMaster();
    List<Container> before =
        am.send(blacklisting(List.of(nodes.get(0).host()), List.of(), ask(1, 1024, 14)))
            .getAllocatedContainers();
    long refused = NodeManagers.rmMetric("Refused");

    am.restartNodeManager(true);
    am.release(before);
    nms.hearOfReleases();
    List<Container> after = am.drain();

    assertThat(am.tap.recovered).isTrue();
    assertThat(perHost(after)).isEqualTo(Map.of(nodes.get(1).host(), 14L - 9));
    assertThat(ids(after)).doesNotContainAnyElementsOf(ids(before));
    assertThat(after).allMatch(NodeManagers::isHeddles);
    assertThat(NodeManagers.rmMetric("Refused")).isEqualTo(refused);
  }

  @Test
  void afterTheResourceManagersRestartRunningContainersGoOnAndNewOnesAreValid() throws IOException {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster("user", submission -> submission.setUnmanagedAM(false));
    List<Container> before = nms.launch(am.allocate(ask(1, 1024, 2)));
    cluster.heartbeatAll();

    cluster.restart(Map.of());
    cluster.heartbeatAll();
    cluster.heartbeatAll();
    assertThatThrownBy(am::allocate)
        .hasCauseInstanceOf(ApplicationMasterNotRegisteredException.class);
    // The AM is back before its NodeManager has the new keys.
    am.register();
    assertThat(am.allocate(ask(1, 1024, 20))).isEmpty();
    am.proxy.heartbeat();
    List<Container> after = am.drain();

    // Beside the AM three run and five queue, two of which were there before.
    assertThat(after).hasSize(6).allMatch(NodeManagers::isHeddles);
    assertThat(nms.recorded(am.app)).hasSize(8).containsAll(ids(before)).containsAll(ids(after));
    assertThat(
            BuilderUtils.newContainerTokenIdentifier(after.get(0).getContainerToken())
                .getRMIdentifier())
        .isEqualTo(ResourceManager.getClusterTimeStamp());
  }

  @Test
  void nmTokensComeOncePerNodeAndAgainAfterAKeyRoll() {
    nms.addNodes(0, 2);
    ProxiedMaster am = nms.startMaster();
    assertThat(am.send(Master.request(ask(1, 128, 6))).getNMTokens()).hasSize(2);
    assertThat(am.send(Master.request(ask(1, 128, 6))).getNMTokens()).isEmpty();

    NMTokenSecretManagerInRM keys = cluster.context().getNMTokenSecretManager();
    keys.rollMasterKey();
    keys.activateNextMasterKey();

    assertThat(am.send(Master.request(ask(1, 128, 6))).getNMTokens()).hasSize(2);
  }

  @Test
  void duringAContainerKeyRollEvenANodeWithoutTheNewKeyAcceptsTheToken() throws IOException {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    SimProxy behind = new SimProxy(cluster, cluster.conf());
    RMContainerTokenSecretManager keys = cluster.context().getContainerTokenSecretManager();
    keys.rollMasterKey();
    am.proxy.heartbeat();

    Container granted = am.allocate(ask(1, 1024, 1)).get(0);

    ContainerTokenIdentifier token =
        BuilderUtils.newContainerTokenIdentifier(granted.getContainerToken());
    assertThat(behind.context().getContainerTokenSecretManager().retrievePassword(token))
        .isEqualTo(granted.getContainerToken().getPassword().array());
    keys.activateNextMasterKey();
    assertThat(am.allocate(ask(1, 1024, 1))).hasSize(1);
  }

  @Test
  void aRealClientWorksThroughHadoopsProxyAcrossAnAmrmKeyRoll() throws Exception {
    nms.addNodes(0, 2);
    SimApp app = cluster.submit("user", submission -> {});
    AMRMTokenSecretManager keys = cluster.context().getAMRMTokenSecretManager();
    try (RpcProxy proxy = new RpcProxy(cluster, cluster.conf(), app);
        AMRMClient<AMRMClient.ContainerRequest> client = AMRMClient.createAMRMClient()) {
      proxy.asMaster(
          () -> {
            client.init(proxy.clientConf());
            client.start();
            return client.registerApplicationMaster("localhost", 0, "");
          });
      AMRMClient.ContainerRequest tooBig = clientRequest(1, 99_999);
      client.addContainerRequest(tooBig);
      assertThatThrownBy(() -> client.allocate(0))
          .isInstanceOf(InvalidResourceRequestException.class);
      client.removeContainerRequest(tooBig);

      roll(keys);
      client.addContainerRequest(clientRequest(2, 1024));
      AllocateResponse response = client.allocate(0);
      assertThat(response.getAllocatedContainers())
          .singleElement()
          .matches(NodeManagers::isHeddles);
      assertThat(response.getNMTokens()).hasSize(1);
      // The proxy keeps the ResourceManager's new token to itself.
      assertThat(response.getAMRMToken()).isNull();
      assertThat(((RMAppAttemptImpl) app.rmApp().getCurrentAppAttempt()).getAMRMTokenKeyId())
          .isEqualTo(keys.getNextMasterKeyData().getMasterKey().getKeyId());

      keys.activateNextMasterKey();
      client.addContainerRequest(clientRequest(3, 1024));
      assertThat(client.allocate(0).getAllocatedContainers()).hasSize(1);
    }
  }

  @Test
  void theResourceManagersNewAmrmTokenReachesTheProxy() throws Exception {
    nms.addNodes(0, 1);
    ProxiedMaster am = nms.startMaster();
    AMRMTokenSecretManager keys = cluster.context().getAMRMTokenSecretManager();
    roll(keys);

    assertThat(am.send(Master.request(ask(1, 1024, 1))).getAMRMToken()).isNotNull();
    keys.activateNextMasterKey();
  }

  /** Hadoop rolls this key on a timer alone, at intervals of minutes or more. */
  private static void roll(AMRMTokenSecretManager keys) throws Exception {
    MethodUtils.invokeMethod(keys, true, "rollMasterKey");
  }

  private static AMRMClient.ContainerRequest clientRequest(int priority, long memoryMb) {
    return AMRMClient.ContainerRequest.newBuilder()
        .priority(Priority.newInstance(priority))
        .capability(Resource.newInstance(memoryMb, 1))
        .executionTypeRequest(ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true))
        .build();
  }

  /** Whatever is lost, repeated or restarted, the AM gets what it asked for, and the RM agrees. */
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4})
  void underRandomFaultsEachContainerArrivesExactlyOnce(long seed) {
    nms.addNodes(0, 3);
    ProxiedMaster am = nms.startMaster();
    Random random = new Random(seed);
    Set<ContainerId> live = new HashSet<>();
    int asked = 0;
    int granted = 0;
    for (int step = 0; step < 100; step++) {
      int more = step < 60 ? random.nextInt(12) : 0;
      asked += more;
      ResourceRequest[] asks =
          more == 0 ? new ResourceRequest[0] : new ResourceRequest[] {ask(step, 1024, more)};
      while (random.nextInt(3) == 0) {
        am.tap.loseNextRequest = random.nextInt(3) == 0;
        am.tap.loseNextResponse = !am.tap.loseNextRequest && random.nextBoolean();
        Throwable failure = catchThrowable(() -> am.sendAndForget(Master.request(asks)));
        assertThat(failure == null ? "lost" : failure.getMessage()).endsWith("lost");
        if (random.nextInt(4) == 0) {
          am.restartNodeManager(true);
        }
      }
      AllocateResponse response = am.send(Master.request(asks));
      granted += nms.launch(response.getAllocatedContainers()).size();
      live.addAll(ids(response.getAllocatedContainers()));
      response
          .getCompletedContainersStatuses()
          .forEach(status -> assertThat(live.remove(status.getContainerId())).isTrue());
      assertThat(nms.recorded(am.app)).containsExactlyInAnyOrderElementsOf(live);
      nms.pass(700);
    }
    assertThat(granted).isEqualTo(asked);
    assertThat(nms.killed()).isZero();
  }
}
