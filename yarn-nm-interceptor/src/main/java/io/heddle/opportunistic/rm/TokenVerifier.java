package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Signer;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.rm.NodeAddresses.Address;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Envelope;
import io.heddle.opportunistic.wire.Proposal;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.impl.pb.ApplicationAttemptIdPBImpl;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ExecutionTypeProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ContainerTokenIdentifierProto;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.jspecify.annotations.Nullable;

/** Tells what a NodeManager signed from what anyone else made up. Good for one call. */
final class TokenVerifier {
  private static final String KIND = ContainerTokenIdentifier.KIND.toString();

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
  @Nullable ContainerTokenIdentifierProto verify(Proposal proposal) throws IOException {
    for (Signer signer : signers) {
      if (signer.signed(proposal)) {
        // Hadoop's own class reads byte by byte, and converts a field each time it is asked for.
        ContainerTokenIdentifierProto token =
            ContainerTokenIdentifierProto.parseFrom(proposal.tokenIdentifier);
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
  Token toLaunchToken(int keyId, Proposal proposal, Address node) throws IOException {
    if (keyId == signers.get(0).keyId()) {
      return Token.newInstance(
          proposal.tokenIdentifier, KIND, proposal.tokenPassword, node.service);
    }
    // Early in a key roll the container's own node may not have the next key yet.
    ContainerTokenIdentifier token = new ContainerTokenIdentifier();
    token.readFields(new DataInputStream(new ByteArrayInputStream(proposal.tokenIdentifier)));
    return keys.createContainerToken(
        token.getContainerID(),
        token.getVersion(),
        node.id,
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

  private boolean isNew(ContainerTokenIdentifierProto token) {
    ContainerIdProto id = token.getContainerId();
    return ((ApplicationAttemptIdPBImpl) attempt.id).getProto().equals(id.getAppAttemptId())
        && id.getId() >= attempt.nextContainerId
        && id.getId() <= lastId
        && token.getVersion() == 0
        && token.getRmIdentifier() == ResourceManager.getClusterTimeStamp()
        && token.getExpiryTimeStamp() > wallMillis;
  }

  private boolean answers(ContainerTokenIdentifierProto token, AskKey key) {
    return token.getExecutionType() == ExecutionTypeProto.OPPORTUNISTIC
        && token.getContainerType() == ContainerTypeProto.TASK
        && attempt.user.equals(token.getAppSubmitter())
        && token.hasResource()
        && token.hasPriority()
        && token.getPriority().getPriority() == key.priority
        && token.getAllocationRequestId() == key.requestId;
  }
}
