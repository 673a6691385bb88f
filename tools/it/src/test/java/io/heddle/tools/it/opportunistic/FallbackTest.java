package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.opportunistic.NodeManagers.at;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.opportunistic.wire.Encoder;
import io.heddle.opportunistic.wire.Envelope;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.proxy.DirectLink;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.it.fixture.TestCluster;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.AllocateRequestPBImpl;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.impl.pb.ResourceRequestPBImpl;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.NodeStatusUpdaterImpl;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where the interceptor cannot work, the ResourceManager serves the asks and none is lost. */
@Tag("every-version")
class FallbackTest {
  private static final String PROCESSORS =
      YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;

  @RegisterExtension
  static final TestCluster FIXTURE = new TestCluster(withProcessor().recoverable());

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);

  @AutoClose private LogWatch log;

  @BeforeEach
  void watchLog() {
    nms.addNodes(0, 1);
    log = NodeManagers.watchLog();
  }

  @Test
  void aResourceManagerThatLosesItsProcessorAndGetsItBack() {
    ProxiedMaster am = startManaged();
    assertThat(am.allocate(ask(1, 128, 1))).hasSize(1).allMatch(NodeManagers::isHeddles);

    restartResourceManager(am, Map.of(PROCESSORS, ""));
    nms.startMaster(cluster.submit("user", submission -> {}), am.proxy);
    assertServedByHadoop(am);

    assertThat(log.lines())
        .filteredOn(line -> line.startsWith("WARN"))
        .singleElement()
        .asString()
        .contains(PROCESSORS);

    restartResourceManager(am, Map.of(PROCESSORS, OpportunisticProcessor.class.getName()));
    assertThat(am.allocate(ask(3, 128, 1))).hasSize(1).allMatch(NodeManagers::isHeddles);
    assertThat(log.lines())
        .anyMatch(line -> line.matches("INFO Heddle opportunistic processor .*sample-size=128.*"));
  }

  @Test
  void aNodeManagerThatGoesBackToStockLosesNoAsksAndRepeatsNoneOnItsReturn() {
    ProxiedMaster am = nms.startMaster();
    am.release(am.allocate(ask(1, 1024, 12)));

    long fallbacks = NodeManagers.rmMetric("Fallbacks");
    am.restartNodeManager(false);
    assertThat(am.await(3)).hasSize(3);
    assertThat(NodeManagers.rmMetric("Fallbacks")).isEqualTo(fallbacks + 1);

    // The state store still lists the three.
    am.restartNodeManager(true);
    assertThat(am.await(2, ask(2, 128, 2))).hasSize(2);
    assertThat(am.drain()).isEmpty();
  }

  @Test
  void asksThatWaitedInALostInterceptorGoOnWaitingForRoomAndNoneIsKilled() {
    ProxiedMaster am = nms.startMaster();
    assertThat(nms.launch(am.allocate(ask(1, 1024, 12)))).hasSize(4 + 5);

    am.restartNodeManager(false);
    assertThat(am.drain()).isEmpty();
    nms.pass(1000);
    assertThat(nms.launch(am.drain())).hasSize(3);
    nms.pass(1);

    assertThat(nms.killed()).isZero();
  }

  @Test
  void aStrictAskThatWaitedInALostInterceptorIsServedWithoutItsHosts() {
    ProxiedMaster am = nms.startMaster();
    assertThat(am.allocate(at("absent", 2, true), at("/absent", 2, false), at("*", 2, false)))
        .isEmpty();

    am.restartNodeManager(false);

    assertThat(am.drain()).hasSize(2);
  }

  @Test
  void anAttemptWithNothingWaitingGoesToHadoopWithItsNodeManager() {
    ProxiedMaster am = nms.startMaster();
    assertThat(am.allocate(ask(1, 128, 1))).hasSize(1);

    am.restartNodeManager(false);

    assertServedByHadoop(am);
  }

  @Test
  void anAttemptThatRegisteredUnderStockStaysWithHadoop() {
    ProxiedMaster am =
        new ProxiedMaster(nms, cluster.submit("user", submission -> {}), newProxy(Map.of()));
    am.restartNodeManager(false);
    am.register();

    am.restartNodeManager(true);

    assertServedByHadoop(am);
  }

  @Test
  void storedStateOfALaterFormatIsLeftToTheProcessor() {
    ProxiedMaster am = nms.startMaster();
    am.release(am.allocate(ask(1, 1024, 12)));
    am.proxy
        .stored(am.app.attemptId())
        .put("heddle-opportunistic", new Encoder().number(2).toBytes());

    am.restartNodeManager(true);

    assertThat(am.await(3)).hasSize(3).allMatch(NodeManagers::isHeddles);
    assertThat(log.lines()).anyMatch(line -> line.contains("it is in format 2"));
  }

  @Test
  void messagesOfAnotherVersion() {
    ProxiedMaster am = nms.startMaster();
    am.tap.edit =
        request -> Carrier.withCall(request, new Encoder().number(Envelope.VERSION + 1).toBytes());

    assertServedByHadoop(am);
    assertThat(log.lines()).anyMatch(line -> line.contains("another version"));
  }

  @Test
  void aLaterInterceptorThatRebuildsRequests() {
    ProxiedMaster am = nms.startMaster();
    am.tap.edit =
        request ->
            AllocateRequest.newInstance(
                request.getResponseId(), 0, request.getAskList(), request.getReleaseList(), null);

    assertServedByHadoop(am);
    assertThat(log.lines())
        .anyMatch(line -> line.contains("no later interceptor rebuilds requests"));
  }

  @Test
  void aResourceTypeThatTheNodeManagerLacksReachesTheResourceManagerIntact() throws Exception {
    ProxiedMaster am = nms.startMaster();
    ResourceRequestProto.Builder fpga =
        ((ResourceRequestPBImpl) ask(1, 1024, 1)).getProto().toBuilder();
    fpga.getCapabilityBuilder()
        .addResourceValueMap(ResourceInformationProto.newBuilder().setKey("fpga").setValue(1));

    am.send(new AllocateRequestPBImpl(AllocateRequestProto.newBuilder().addAsk(fpga).build()));

    assertThat(((AllocateRequestPBImpl) am.tap.lastRequest).getProto().getAskList())
        .containsExactly(fpga.build());
    assertThat(log.lines()).anyMatch(line -> line.contains("resource-types.xml lacks: fpga"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "heddle.opportunistic.max-containers-per-call, many, max-containers-per-call = 'many': must be a whole number",
    "heddle.opportunistic.sample-sice,             5,    did you mean heddle.opportunistic.sample-size?",
    "yarn.nodemanager.distributed-scheduling.enabled, true, yarn.nodemanager.distributed-scheduling.enabled is true"
  })
  void badSettingsOnANodeManagerAreLoggedOnce(String key, String value, String message) {
    SimProxy proxy = newProxy(Map.of(key, value));
    nms.startMaster(cluster.submit("user", submission -> {}), proxy);

    assertServedByHadoop(nms.startMaster(cluster.submit("user", submission -> {}), proxy));
    assertThat(NodeManagers.nmMetric("Fallbacks")).isEqualTo(2);
    assertThat(log.lines()).singleElement().asString().startsWith("ERROR").contains(message);
  }

  @Test
  void aNodeManagerWhoseInternalsDiffer() {
    SimApp app = cluster.submit("user", submission -> {});
    AMRMProxyApplicationContext real = newProxy(Map.of()).contextOf(app);
    Object changed =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {AMRMProxyApplicationContext.class},
            (self, method, arguments) -> {
              if (method.getReturnType() == Context.class) {
                throw new NoSuchMethodError("getNMContext");
              }
              return method.invoke(real, arguments);
            });
    OpportunisticInterceptor interceptor = new OpportunisticInterceptor();
    interceptor.setNextInterceptor(new DirectLink(cluster, app));
    interceptor.init((AMRMProxyApplicationContext) changed);
    Master am = new Master(interceptor);
    am.register();

    List<Container> granted = new ArrayList<>(am.allocate(ask(1, 128, 1)));
    cluster.heartbeatUntil(
        "a container", () -> !granted.isEmpty() || granted.addAll(am.allocate()));

    assertThat(granted).noneMatch(NodeManagers::isHeddles);
    assertThat(log.lines())
        .singleElement()
        .asString()
        .contains("is not as expected", "NoSuchMethodError: getNMContext");
  }

  @Test
  void anInternalThatFailsOnlyWhenItIsUsed() {
    ProxiedMaster am = nms.startMaster();
    Context context = am.proxy.context();
    ((NodeManager.NMContext) context)
        .setNodeStatusUpdater(
            new NodeStatusUpdaterImpl(context, null, null, null) {
              @Override
              public long getRMIdentifier() {
                throw new NoSuchMethodError("getRMIdentifier");
              }
            });

    assertServedByHadoop(am);
    assertThat(log.lines())
        .anyMatch(line -> line.contains("internals differ") && line.contains("getRMIdentifier"));
  }

  @Test
  void aPipelineWithNoLastInterceptorNamesTheKey() {
    SimApp app = cluster.submit("user", submission -> {});
    Master am =
        new Master(newProxy(Map.of()).pipeline(app, List.of(), new OpportunisticInterceptor()));

    assertThatThrownBy(am::register)
        .hasMessageContaining(YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "heddle.opportunistic.sample-size, 0, must be a whole number from 1 to 1024",
    "yarn.resourcemanager.opportunistic-container-allocation.enabled, false, must be true"
  })
  void badSettingsStopTheResourceManagersStart(String key, String value, String allowed) {
    assertThatThrownBy(() -> cluster.restart(Map.of(key, value)))
        .hasMessageContaining(key + " = '" + value + "': " + allowed);

    cluster.restart(Map.of(key, Scheme.INTERCEPTOR.settings().getOrDefault(key, "")));
    cluster.heartbeatAll();
  }

  private ProxiedMaster startManaged() {
    return nms.startMaster("user", submission -> submission.setUnmanagedAM(false));
  }

  private SimProxy newProxy(Map<String, String> overrides) {
    YarnConfiguration conf = cluster.conf();
    overrides.forEach(conf::set);
    return new SimProxy(cluster, conf);
  }

  private void restartResourceManager(ProxiedMaster am, Map<String, String> changes) {
    cluster.restart(changes);
    cluster.heartbeatAll();
    cluster.heartbeatAll();
    am.proxy.heartbeat();
    am.register();
  }

  private static void assertServedByHadoop(ProxiedMaster am) {
    assertThat(am.await(2, ask(2, 128, 2))).hasSize(2).noneMatch(NodeManagers::isHeddles);
    assertThat(am.drain()).isEmpty();
  }
}
