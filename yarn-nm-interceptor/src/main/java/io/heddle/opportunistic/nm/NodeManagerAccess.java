package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Minter;
import io.heddle.opportunistic.hadoop.Signer;
import io.heddle.opportunistic.placement.Placement;
import io.heddle.opportunistic.wire.Briefing;
import io.heddle.opportunistic.wire.Proposal;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContext;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;

/** Everything that the interceptor needs of a NodeManager's internals. */
final class NodeManagerAccess {
  /** Hadoop 3.3 misspells the getter. */
  private static final List<String> CONTEXT_GETTERS =
      Collections.unmodifiableList(Arrays.asList("getNMContext", "getNMCotext"));

  private final Context context;
  private final ApplicationAttemptId attempt;
  private final Minter minter;

  NodeManagerAccess(AMRMProxyApplicationContext application, Clock clock)
      throws ReflectiveOperationException {
    this.context = contextOf(application);
    this.attempt = application.getApplicationAttemptId();
    this.minter = new Minter(attempt, application.getUser(), clock);
    // Fail now, before any ask depends on them, if these are not there. The key is read later: a
    // recovering NodeManager builds its pipelines before it registers.
    Objects.requireNonNull(context.getContainerTokenSecretManager(), "no container token keys");
    Objects.requireNonNull(context.getNMStateStore(), "no state store");
  }

  /** What the AMs of one NodeManager have in common. */
  Object identity() {
    return context;
  }

  /** Has AMs routed even if the listener is not named. Call it once for a NodeManager. */
  void ensureRouting() {
    OpportunisticListener.standIn(context);
  }

  ApplicationAttemptId attempt() {
    return attempt;
  }

  boolean isStockSchedulerOn() {
    return context.isDistributedSchedulingEnabled();
  }

  /** Signs with the key of this moment, which changes with each roll and each RM restart. */
  Signer signer() {
    return new Signer(context.getContainerTokenSecretManager().getCurrentKey());
  }

  /** Gives each placement an id and a token. */
  List<Proposal> mint(List<Placement> placed, Briefing briefing, Signer signer) throws IOException {
    return minter.mint(placed, briefing, signer, context.getNodeStatusUpdater().getRMIdentifier());
  }

  void dropEarlierAttempts() throws IOException {
    EarlierAttempts.dropBefore(attempt, context.getNMStateStore());
  }

  /**
   * Stores an attempt's state, if this NodeManager recovers. Hadoop removes it with the attempt.
   */
  void store(AttemptState state) throws IOException {
    NMStateStoreService store = context.getNMStateStore();
    if (store.canRecover()) {
      store.storeAMRMProxyAppContextEntry(attempt, AttemptState.STORE_KEY, state.encode());
    }
  }

  private static Context contextOf(AMRMProxyApplicationContext application)
      throws ReflectiveOperationException {
    for (Method method : AMRMProxyApplicationContext.class.getMethods()) {
      if (CONTEXT_GETTERS.contains(method.getName())) {
        return (Context) method.invoke(application);
      }
    }
    throw new NoSuchMethodException("AMRMProxyApplicationContext has none of " + CONTEXT_GETTERS);
  }
}
