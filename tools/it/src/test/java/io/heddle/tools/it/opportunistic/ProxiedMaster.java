package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.it.fixture.Grants.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.proxy.DirectLink;
import io.heddle.tools.cluster.proxy.SimProxy;
import io.heddle.tools.cluster.sim.SimApp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.RequestInterceptor;

/** An AM whose calls pass the real interceptor and a {@link Tap} on their way to the real RM. */
final class ProxiedMaster {
  final SimApp app;
  private final NodeManagers nms;
  private final Master master;
  SimProxy proxy;
  Tap tap;
  DirectLink link;
  RequestInterceptor pipeline;

  ProxiedMaster(NodeManagers nms, SimApp app, SimProxy proxy) {
    this.nms = nms;
    this.app = app;
    this.proxy = proxy;
    this.master = new Master(build(true));
  }

  private RequestInterceptor build(boolean withHeddle) {
    tap = new Tap();
    link = new DirectLink(nms.cluster, app);
    List<RequestInterceptor> front =
        withHeddle ? List.of(new OpportunisticInterceptor(nms.clock::get), tap) : List.of(tap);
    pipeline = proxy.pipeline(app, front, link);
    return pipeline;
  }

  /** Restarts the AM's NodeManager, of which only the state store survives. */
  void restartNodeManager(boolean withHeddle) {
    Map<String, byte[]> stored = proxy.stored(app.attemptId());
    proxy = new SimProxy(nms.cluster, nms.cluster.conf());
    proxy.stored(app.attemptId()).putAll(stored);
    master.reconnect(build(withHeddle));
    pipeline.recover(new HashMap<>(stored));
  }

  RegisterApplicationMasterResponse register() {
    RegisterApplicationMasterResponse response = master.register();
    assertOnlyRealTokens(response.getNMTokensFromPreviousAttempts());
    return response;
  }

  List<Container> allocate(ResourceRequest... asks) {
    return send(Master.request(asks)).getAllocatedContainers();
  }

  /** Every test so checks that no message of Heddle's reaches an AM. */
  AllocateResponse send(AllocateRequest request) {
    AllocateResponse response = master.send(request);
    assertOnlyRealTokens(response.getNMTokens());
    return response;
  }

  AllocateResponse sendAndForget(AllocateRequest request) {
    AllocateResponse response = master.sendAndForget(request);
    assertOnlyRealTokens(response.getNMTokens());
    return response;
  }

  AllocateResponse release(List<Container> containers, ResourceRequest... asks) {
    AllocateRequest request = Master.request(asks);
    request.setReleaseList(ids(containers));
    return send(request);
  }

  /** Calls, with the nodes' heartbeats in between, until this many containers have come. */
  List<Container> await(int count, ResourceRequest... asks) {
    List<Container> granted = new ArrayList<>(allocate(asks));
    Await.until(
        count + " containers",
        Duration.ofSeconds(15),
        () -> {
          nms.cluster.heartbeatAll();
          granted.addAll(allocate());
          return granted.size() >= count;
        });
    return granted;
  }

  /** What several calls with no asks bring. */
  List<Container> drain() {
    return IntStream.range(0, 4).boxed().flatMap(call -> allocate().stream()).toList();
  }

  private static void assertOnlyRealTokens(List<NMToken> tokens) {
    assertThat(tokens)
        .allMatch(token -> token.getToken().getKind().equals(NMTokenIdentifier.KIND.toString()));
  }
}
