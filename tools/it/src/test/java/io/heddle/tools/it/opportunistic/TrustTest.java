package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.hadoop.Signer;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Envelope;
import io.heddle.opportunistic.wire.MalformedException;
import io.heddle.opportunistic.wire.Proposal;
import io.heddle.opportunistic.wire.Reply;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.proxy.DirectLink;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The processor records only what is genuine, the calling attempt's, and new. */
@Tag("every-version")
class TrustTest {
  private static final AskKey KEY = new AskKey(1, 0, new Size(1024, 1));
  private static final long FIRST_ID = (1L << 39) + 1;

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster(withProcessor());

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);

  private SimNode node;
  private SimApp app;
  private Master am;
  private Signer signer;

  /** The test plays the interceptor. */
  @BeforeEach
  void greet() throws Exception {
    node = nms.addNodes(0, 1).get(0);
    app = cluster.submit("user", submission -> {});
    signer = new Signer(cluster.context().getContainerTokenSecretManager().getCurrentKey());
    DirectLink link = new DirectLink(cluster, app);
    link.registerApplicationMaster(
        Carrier.withCall(
            RegisterApplicationMasterRequest.newInstance("localhost", 0, ""),
            signer.seal(Call.HELLO, app.attemptId())));
    am = new Master(link);
  }

  /** A token's fields, right unless a test changes one. */
  private final class Draft {
    ApplicationAttemptId attempt = app.attemptId();
    long id = FIRST_ID;
    String user = "user";
    long memoryMb = 1024;
    long expiry = Long.MAX_VALUE;
    long rm = ResourceManager.getClusterTimeStamp();
    String partition = "";
    String nodeId = node.id().toString();
    ContainerType type = ContainerType.TASK;
    ExecutionType execution = ExecutionType.OPPORTUNISTIC;
    boolean signed = true;

    Proposal toProposal() {
      byte[] identifier =
          new ContainerTokenIdentifier(
                  ContainerId.newContainerId(attempt, id),
                  0,
                  nodeId,
                  user,
                  Resource.newInstance(memoryMb, 1),
                  expiry,
                  signer.keyId(),
                  rm,
                  Priority.newInstance(1),
                  0,
                  null,
                  partition,
                  type,
                  execution,
                  0)
              .getBytes();
      return new Proposal(
          KEY, Intent.QUEUE, identifier, signed ? signer.passwordOf(identifier) : new byte[20]);
    }
  }

  @Test
  void aGenuineContainerIsRecordedOnceEvenAfterItHasEnded() throws Exception {
    Proposal genuine = new Draft().toProposal();

    assertThat(propose(genuine, genuine).grants).hasSize(1);
    assertThat(propose(genuine).grants).isEmpty();
    AllocateRequest release = Master.request();
    release.setReleaseList(nms.recorded(app));
    am.send(release);

    assertThat(propose(genuine).refused).isEqualTo(1);
    assertThat(nms.recorded(app)).isEmpty();
  }

  @Test
  void aTokenThatIsWrongInAnyWayIsRefused() throws Exception {
    ApplicationAttemptId other = nms.startMaster().app.attemptId();
    Map<String, Consumer<Draft>> faults = new LinkedHashMap<>();
    faults.put("not signed", draft -> draft.signed = false);
    faults.put("another application's", draft -> draft.attempt = other);
    faults.put(
        "another attempt's",
        draft -> draft.attempt = ApplicationAttemptId.newInstance(app.id(), 2));
    faults.put("another user's", draft -> draft.user = "other");
    faults.put("one of the RM's ids", draft -> draft.id = 7);
    faults.put("an id of the next epoch", draft -> draft.id += 1L << 40);
    faults.put("guaranteed", draft -> draft.execution = ExecutionType.GUARANTEED);
    faults.put("an AM's", draft -> draft.type = ContainerType.APPLICATION_MASTER);
    faults.put("expired", draft -> draft.expiry = 1);
    faults.put("an earlier RM's", draft -> draft.rm--);
    faults.put("larger than asked", draft -> draft.memoryMb = 2048);
    faults.put("another partition", draft -> draft.partition = "fast");
    faults.put("an unknown node", draft -> draft.nodeId = "127.9.9.9:1");
    faults.put("no node", draft -> draft.nodeId = "nonsense");
    long refusedBefore = NodeManagers.rmMetric("Refused");

    for (Map.Entry<String, Consumer<Draft>> fault : faults.entrySet()) {
      Draft draft = new Draft();
      fault.getValue().accept(draft);
      assertThat(propose(draft.toProposal()).grants).as(fault.getKey()).isEmpty();
    }

    assertThat(nms.recorded(app)).isEmpty();
    assertThat(NodeManagers.rmMetric("Refused") - refusedBefore).isEqualTo(faults.size());
    assertThat(propose(new Draft().toProposal()).grants).hasSize(1);
  }

  @Test
  void aCallThatNoNodeManagerSignedForThisAttemptRecordsAndLearnsNothing() throws Exception {
    Call call = callWith(new Draft().toProposal());
    byte[] unsigned = new Envelope(new byte[20], call.encode()).encode();
    byte[] anothers = signer.seal(call, ApplicationAttemptId.newInstance(app.id(), 2));

    for (byte[] message : List.of(unsigned, anothers)) {
      Reply reply = send(message);
      assertThat(reply.grants).isEmpty();
      assertThat(reply.briefing).isNull();
    }
    assertThat(nms.recorded(app)).isEmpty();
  }

  @Test
  void malformedAndOversizedMessagesAreRefusedAndTheAttemptCarriesOn() throws Exception {
    byte[] whole = signer.seal(callWith(new Draft().toProposal()), app.attemptId());

    assertThatThrownBy(() -> send(Arrays.copyOf(whole, whole.length / 2)))
        .cause()
        .isInstanceOf(YarnException.class)
        .hasMessageContainingAll("refused a malformed message", "past the end");
    assertThatThrownBy(() -> send(new byte[Envelope.MAX_BYTES + 1]))
        .hasMessageContaining("the limit is 4194304");
    assertThat(send(whole).grants).hasSize(1);
  }

  @Test
  void theInterceptorDropsAMessageThatAnAmAdds() throws Exception {
    ProxiedMaster proxied = nms.startMaster();
    byte[] injected = {1, 2, 3};

    proxied.send(Carrier.withCall(Master.request(), injected));
    assertThat(Carrier.callIn(proxied.tap.lastRequest)).isNull();

    assertThat(
            proxied
                .send(Carrier.withCall(Master.request(ask(1, 1024, 1)), injected))
                .getAllocatedContainers())
        .hasSize(1);
  }

  @Test
  void anAmOnAStockNodeManagerSeesNoMessage() {
    Master direct = new Master(new DirectLink(cluster, cluster.submit("user", submission -> {})));

    assertThat(direct.register().getNMTokensFromPreviousAttempts()).isEmpty();
    assertThat(direct.send(Master.request()).getNMTokens()).isEmpty();
  }

  private static Call callWith(Proposal... proposals) {
    return new Call(1, List.of(), List.of(), List.of(proposals), List.of());
  }

  private Reply propose(Proposal... proposals) throws MalformedException {
    return send(signer.seal(callWith(proposals), app.attemptId()));
  }

  private Reply send(byte[] message) throws MalformedException {
    return Reply.decode(Carrier.takeReply(am.send(Carrier.withCall(Master.request(), message))));
  }
}
