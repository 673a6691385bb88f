package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMNullStateStoreService;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;
import org.junit.jupiter.api.Test;

class EarlierAttemptsTest {
  private final Set<ApplicationAttemptId> stored =
      new HashSet<>(Set.of(attempt(1, 1), attempt(1, 3), attempt(1, 10), attempt(2, 1)));
  private final NMStateStoreService store =
      new NMNullStateStoreService() {
        @Override
        public boolean canRecover() {
          return true;
        }

        @Override
        public RecoveredAMRMProxyState loadAMRMProxyState() {
          RecoveredAMRMProxyState state = new RecoveredAMRMProxyState();
          stored.forEach(attempt -> state.getAppContexts().put(attempt, Map.of()));
          return state;
        }

        @Override
        public void removeAMRMProxyAppContext(ApplicationAttemptId attempt) {
          stored.remove(attempt);
        }
      };

  @Test
  void aNewAttemptDropsOnlyItsOwnPredecessors() throws IOException {
    EarlierAttempts.dropBefore(attempt(1, 10), store);

    assertThat(stored).containsExactlyInAnyOrder(attempt(1, 10), attempt(2, 1));
  }

  @Test
  void aStoreFromBeforeTheCureKeepsEachApplicationsLatestAttempt() throws IOException {
    EarlierAttempts.dropAll(store);

    assertThat(stored).containsExactlyInAnyOrder(attempt(1, 10), attempt(2, 1));
  }

  private static ApplicationAttemptId attempt(int application, int number) {
    return ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, application), number);
  }
}
