package io.heddle.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.junit.jupiter.api.Test;

class SchedulerLockTest {
  private final SchedulerLock lock = new SchedulerLock(new ReentrantReadWriteLock().writeLock());

  @Test
  void whatNeedsTheLockFailsWithoutItAndTheReverse() {
    assertThatThrownBy(lock::assertHeld).hasMessageContaining("needs the scheduler's lock");
    assertThatThrownBy(() -> lock.run(lock::assertNotHeld))
        .hasMessageContaining("must come before");
    assertThat(lock.isHeld()).isFalse();
  }

  @Test
  void itMayNotBeTakenUnderAnApplicationsOrANodesUnlessItIsHeldAlready() {
    SchedulerNode node = mock(SchedulerNode.class);
    FiCaSchedulerApp app = mock(FiCaSchedulerApp.class);
    when(app.getWriteLock()).thenReturn(new ReentrantReadWriteLock().writeLock());
    lock.assertMayTake(app, node);

    synchronized (node) {
      assertThatThrownBy(() -> lock.assertMayTake(app, node)).isInstanceOf(AssertionError.class);
    }
    app.getWriteLock().lock();
    assertThatThrownBy(() -> lock.assertMayTake(app, null)).isInstanceOf(AssertionError.class);
    lock.run(() -> lock.assertMayTake(app, node));
  }
}
