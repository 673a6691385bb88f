package io.heddle.opportunistic.nm;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;

/**
 * Removes what Hadoop's proxy leaves in the state store when a new attempt starts on the
 * NodeManager of an earlier one. A restart would recover both in no fixed order, and if the earlier
 * came last, the running AM would be refused.
 */
final class EarlierAttempts {
  private EarlierAttempts() {}

  /** As an attempt starts. */
  static void dropBefore(ApplicationAttemptId attempt, NMStateStoreService store)
      throws IOException {
    for (int number = 1; store.canRecover() && number < attempt.getAttemptId(); number++) {
      store.removeAMRMProxyAppContext(
          ApplicationAttemptId.newInstance(attempt.getApplicationId(), number));
    }
  }

  /** Before recovery, for a store that was written without {@link #dropBefore}. */
  static void dropAll(NMStateStoreService store) throws IOException {
    if (!store.canRecover()) {
      return;
    }
    Set<ApplicationId> seen = new HashSet<>();
    for (ApplicationAttemptId attempt :
        new TreeSet<>(store.loadAMRMProxyState().getAppContexts().keySet()).descendingSet()) {
      if (!seen.add(attempt.getApplicationId())) {
        store.removeAMRMProxyAppContext(attempt);
      }
    }
  }
}
