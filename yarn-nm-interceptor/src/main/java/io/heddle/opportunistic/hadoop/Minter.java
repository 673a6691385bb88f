package io.heddle.opportunistic.hadoop;

import io.heddle.opportunistic.placement.Placement;
import io.heddle.opportunistic.wire.Briefing;
import io.heddle.opportunistic.wire.Proposal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;

/** Makes the container tokens of one attempt. */
@InterfaceAudience.Private
public final class Minter {
  private final ApplicationAttemptId attempt;
  private final String user;
  private final Clock clock;

  public Minter(ApplicationAttemptId attempt, String user, Clock clock) {
    this.attempt = attempt;
    this.user = user;
    this.clock = clock;
  }

  /** Gives each placement an id and a token. */
  public List<Proposal> mint(
      List<Placement> placed, Briefing briefing, Signer signer, long rmIdentifier)
      throws IOException {
    LogAggregationContext logContext = Conversions.toLogContext(briefing.logContext);
    long now = clock.wallMillis();
    List<Proposal> proposals = new ArrayList<>();
    for (Placement placement : placed) {
      byte[] identifier =
          new ContainerTokenIdentifier(
                  ContainerId.newContainerId(attempt, briefing.nextContainerId + proposals.size()),
                  /* containerVersion= */ 0,
                  placement.site.id,
                  user,
                  Conversions.toResource(placement.size),
                  now + briefing.tokenLifetimeMillis,
                  signer.keyId(),
                  rmIdentifier,
                  Priority.newInstance(placement.key.priority),
                  now,
                  logContext,
                  placement.site.partition,
                  ContainerType.TASK,
                  ExecutionType.OPPORTUNISTIC,
                  placement.key.requestId)
              .getProto()
              .toByteArray();
      proposals.add(
          new Proposal(placement.key, placement.intent, identifier, signer.passwordOf(identifier)));
    }
    return proposals;
  }
}
