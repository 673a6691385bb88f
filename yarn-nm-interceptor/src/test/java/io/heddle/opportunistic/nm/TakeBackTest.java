package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.usage.ProcessTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TakeBackTest {
  private static final int KILLED = 137;

  private static List<ProcessHandle> shells() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").endsWith("heddle-guard"))
        .toList();
  }

  /** The executor is a mock, and sends no signal. */
  @ParameterizedTest(name = "after the shell was lost: {0}")
  @ValueSource(booleans = {false, true})
  void aVictimDiesWithoutTheExecutorAndItsNeighbourLives(boolean shellLost) throws Exception {
    TakeBack takeBack =
        new TakeBack(mock(Context.class, RETURNS_DEEP_STUBS), Runnable::run, mock(Reporter.class));
    Process doomed = new ProcessBuilder("sleep", "60").start();
    Process neighbour = new ProcessBuilder("sleep", "60").start();
    try {
      takeBack.prepare();
      if (shellLost) {
        ProcessHandle first = shells().get(0);
        first.destroyForcibly();
        first.onExit().get(30, TimeUnit.SECONDS);
        // A Process hears of its end a moment after its handle.
        for (int i = 0; i < 3000 && shells().isEmpty(); i++) {
          Thread.sleep(10);
          takeBack.prepare();
        }
      }
      takeBack.prepare();
      assertThat(shells()).hasSize(1);
      ProcessHandle shell = shells().get(0);
      Container container = mock(Container.class, RETURNS_DEEP_STUBS);
      when(container.getContainerTokenIdentifier().getAllcationTags()).thenReturn(Set.of());
      WatchedContainer victim = new WatchedContainer(container, false, 0);
      ProcessTable.Tree processes = new ProcessTable.Tree();
      processes.pids.add((int) doomed.pid());
      victim.scanned(processes, 0, 0);

      takeBack.end(victim, "a test");

      assertThat(doomed.onExit().get(30, TimeUnit.SECONDS).exitValue()).isEqualTo(KILLED);
      assertThat(neighbour.isAlive()).isTrue();
      takeBack.close();
      shell.onExit().get(30, TimeUnit.SECONDS);
    } finally {
      takeBack.close();
      doomed.destroy();
      neighbour.destroy();
    }
  }

  @Test
  void aShellThatHasStoppedIsEndedAndHoldsUpNoKill() throws Exception {
    KillShell kills = new KillShell();
    kills.open();
    ProcessHandle shell = shells().get(0);
    try {
      assertThat(new ProcessBuilder("bash", "-c", "kill -STOP " + shell.pid()).start().waitFor())
          .isZero();
      // No process can have this id.
      List<Integer> pids = Collections.nCopies(20_000, 9_999_999);

      assertTimeoutPreemptively(
          Duration.ofSeconds(30),
          () -> {
            for (int victim = 0; victim < 4; victim++) {
              kills.kill(pids);
            }
          });

      shell.onExit().get(30, TimeUnit.SECONDS);
    } finally {
      shell.destroyForcibly();
    }
  }

  @Test
  void noShellStartsAfterTheNodeManagerHasStopped() {
    List<Runnable> queued = new ArrayList<>();
    TakeBack takeBack = new TakeBack(mock(Context.class), queued::add, mock(Reporter.class));
    takeBack.prepare();
    takeBack.close();
    try {
      queued.forEach(Runnable::run);

      assertThat(shells()).isEmpty();
    } finally {
      takeBack.close();
    }
  }
}
