package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Signer;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Envelope;
import io.heddle.opportunistic.wire.Proposal;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.jspecify.annotations.Nullable;

/** Tells what a NodeManager signed from what anyone else made up. Good for one call. */
final class TokenVerifier {
  private final RMContainerTokenSecretManager keys;
  private final Attempt attempt;
  private final List<Signer> signers = new ArrayList<>();
  private final long lastId;
  private final long wallMillis;

  TokenVerifier(RMContext context, Attempt attempt, long wallMillis) {
    this.wallMillis = wallMillis;
    this.keys = context.getContainerTokenSecretManager();
    this.attempt = attempt;
    this.lastId = attempt.nextContainerId + Call.MAX_PROPOSALS - 1;
    // NodeManagers sign with the next key as soon as they have it. It is read first, since it may
    // become the current one at any moment.
    MasterKey next = keys.getNextKey();
    signers.add(new Signer(keys.getCurrentKey()));
    if (next != null) {
      signers.add(new Signer(next));
    }
  }

  boolean isSigned(Envelope envelope) {
    return signers.stream().anyMatch(signer -> signer.signed(envelope, attempt.id));
  }

  /** The token's content, if it is genuine and for a new opportunistic container of the attempt. */
  @Nullable ContainerTokenIdentifier verify(Proposal proposal) throws IOException {
    for (Signer signer : signers) {
      if (signer.signed(proposal)) {
        ContainerTokenIdentifier token = new ContainerTokenIdentifier();
        token.readFields(new DataInputStream(new ByteArrayInputStream(proposal.tokenIdentifier)));
        return token.getMasterKeyId() == signer.keyId()
                && isNew(token)
                && answers(token, proposal.key)
            ? token
            : null;
      }
    }
    return null;
  }

  /** The token for the AM to launch with. */
  Token toLaunchToken(ContainerTokenIdentifier token, Proposal proposal, NodeId node) {
    if (token.getMasterKeyId() == signers.get(0).keyId()) {
      InetSocketAddress address = NetUtils.createSocketAddrForHost(node.getHost(), node.getPort());
      return Token.newInstance(
          proposal.tokenIdentifier,
          ContainerTokenIdentifier.KIND.toString(),
          proposal.tokenPassword,
          SecurityUtil.buildTokenService(address).toString());
    }
    // Early in a key roll the container's own node may not have the next key yet.
    return keys.createContainerToken(
        token.getContainerID(),
        token.getVersion(),
        node,
        token.getApplicationSubmitter(),
        token.getResource(),
        token.getPriority(),
        token.getCreationTime(),
        token.getLogAggregationContext(),
        token.getNodeLabelExpression(),
        token.getContainerType(),
        token.getExecutionType(),
        token.getAllocationRequestId(),
        Collections.emptySet());
  }

  private boolean isNew(ContainerTokenIdentifier token) {
    ContainerId id = token.getContainerID();
    return id != null
        && attempt.id.equals(id.getApplicationAttemptId())
        && id.getContainerId() >= attempt.nextContainerId
        && id.getContainerId() <= lastId
        && token.getVersion() == 0
        && token.getRMIdentifier() == ResourceManager.getClusterTimeStamp()
        && token.getExpiryTimeStamp() > wallMillis;
  }

  private boolean answers(ContainerTokenIdentifier token, AskKey key) {
    return token.getExecutionType() == ExecutionType.OPPORTUNISTIC
        && token.getContainerType() == ContainerType.TASK
        && attempt.user.equals(token.getApplicationSubmitter())
        && token.getResource() != null
        && Priority.newInstance(key.priority).equals(token.getPriority())
        && token.getAllocationRequestId() == key.requestId;
  }
}
