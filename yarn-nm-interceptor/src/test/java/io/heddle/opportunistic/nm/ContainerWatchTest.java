package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.heddle.common.borrow.BorrowedTag;
import io.heddle.opportunistic.hadoop.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("NullAway.Init")
class ContainerWatchTest {
  @TempDir Path proc;
  private final Context context = mock(Context.class, RETURNS_DEEP_STUBS);
  private final UseBook book = new UseBook();
  private final TakeBack takeBack = mock(TakeBack.class);
  private final List<Integer> victims = new ArrayList<>();
  private ContainerWatch watch;
  private long now;

  @BeforeEach
  void watchAnIdleMachine() throws IOException {
    available(8000);
    Clock clock = mock(Clock.class, call -> now);
    watch = new ContainerWatch(context, proc.toFile(), book, takeBack, clock);
    when(context.getContainerManager().getContainersMonitor().getPmemAllocatedForContainers())
        .thenReturn(8L << 30);
    doAnswer(call -> victims.add(call.<WatchedContainer>getArgument(0).pid))
        .when(takeBack)
        .end(any(), any());
  }

  /** The guard's line is at 500 MB. */
  private void available(int mb) throws IOException {
    Files.writeString(
        proc.resolve("meminfo"), "MemTotal: 10240000 kB\nMemAvailable: " + mb * 1024 + " kB\n");
  }

  private Container start(int pid, String... tags) {
    ContainerId id = ContainerId.fromString("container_1_0001_01_0000" + pid);
    Container container = mock(Container.class, RETURNS_DEEP_STUBS);
    when(container.getContainerId()).thenReturn(id);
    when(container.getResource()).thenReturn(Resource.newInstance(1024, 1));
    when(container.getContainerTokenIdentifier().getAllcationTags()).thenReturn(Set.of(tags));
    when(context.getContainerExecutor().getProcessId(id)).thenReturn("" + pid);
    watch.changed(container, ContainerState.RUNNING);
    return container;
  }

  private void process(int pid, int mb) throws IOException {
    Path own = Files.createDirectories(proc.resolve("" + pid));
    Files.writeString(
        own.resolve("stat"),
        "%1$d (a) S 1 %1$d %1$d 0 -1 0 0 0 0 0 1 1 1 1 20 0 1 0 77 5 9 0".formatted(pid));
    Files.writeString(own.resolve("status"), "Name:\ta\nVmRSS:\t" + mb * 1024 + " kB\n");
  }

  /** Returns how many of the seconds' heartbeats carried a report. */
  private int pass(int seconds) throws IOException {
    int reports = 0;
    for (int second = 0; second < seconds; second++, now += 1000) {
      watch.step();
      if (book.hasNews()) {
        book.draft(List.of()).delivered();
        reports++;
      }
    }
    return reports;
  }

  @Test
  void aNodeThatCannotSeeItsContainersClaimsNoGuardUntilItSeesOne() throws IOException {
    Container hidden = start(10);
    pass(7);
    assertThat(watch.isGuarding()).isFalse();

    watch.changed(hidden, ContainerState.DONE);
    start(11);
    pass(3);
    assertThat(watch.isGuarding()).isFalse();

    process(11, 100);
    pass(3);
    assertThat(watch.isGuarding()).isTrue();
  }

  @Test
  void aContainerThatIsLaunchedAnewIsFoundThoughItsOldIdWasReadAgain() throws IOException {
    Container container = start(10);
    pass(1);
    when(context.getContainerExecutor().getProcessId(container.getContainerId())).thenReturn("11");
    process(11, 100);
    pass(3);

    assertThat(book.draft(List.of()).uses.get(0).containers)
        .extracting(use -> use.memoryMb)
        .containsExactly(100L);
  }

  @Test
  void anEndIsReportedAtOnceOnlyWithANewPeakOrIfItIsTheNodesLast() throws IOException {
    List<Container> all = List.of(start(10), start(11), start(12));
    for (int pid = 10; pid <= 12; pid++) {
      process(pid, 100);
    }
    assertThat(pass(13)).isEqualTo(3);
    process(11, 120);
    assertThat(pass(3)).isZero();

    watch.changed(all.get(0), ContainerState.DONE);
    assertThat(book.hasNews()).isFalse();
    watch.changed(all.get(1), ContainerState.DONE);
    assertThat(pass(1)).isEqualTo(1);
    watch.changed(all.get(2), ContainerState.DONE);
    assertThat(book.hasNews()).isTrue();
  }

  @ParameterizedTest(name = "borrowed: {0}")
  @CsvSource({"false, 2, false", "true, 4, true"})
  void aBorrowedContainerIsReportedTwiceAsOftenAndItsEndAtOnce(
      boolean borrowed, int reportsIn12Seconds, boolean endIsNews) throws IOException {
    start(10);
    Container other = start(11, borrowed ? BorrowedTag.of(0) : "plain");
    process(10, 100);
    process(11, 100);

    assertThat(pass(12)).isEqualTo(reportsIn12Seconds);
    watch.changed(other, ContainerState.DONE);
    assertThat(book.hasNews()).isEqualTo(endIsNews);
  }

  @ParameterizedTest(name = "borrowed: {0}")
  @CsvSource({"false, 0", "true, 3"})
  void aLostShellIsReplacedWithoutWaitingForANewBorrower(boolean borrowed, int looks)
      throws IOException {
    start(10, borrowed ? BorrowedTag.of(0) : "plain");
    process(10, 100);
    pass(3);

    verify(takeBack, times(looks)).prepare();
  }

  /** Two borrowers of 400 MB, 10 of the lower priority, on a machine 100 MB over the line. */
  private Container twoBorrowersOnAFullMachine() throws IOException {
    start(10, BorrowedTag.of(1));
    process(10, 400);
    process(11, 400);
    available(400);
    return start(11, BorrowedTag.of(2));
  }

  @ParameterizedTest(name = "the more urgent is {0}")
  @CsvSource({"RUNNING, 10", "KILLING, 11"})
  void oneThatIsBeingStoppedAnywayGoesFirst(ContainerState state, int victim) throws IOException {
    watch.changed(twoBorrowersOnAFullMachine(), state);
    pass(1);

    assertThat(victims).containsExactly(victim);
  }

  @ParameterizedTest(name = "{0} MB are available after the scan")
  @CsvSource({"800, 1", "400, 2"})
  void aVictimThatGoesDuringAScanCostsNoOtherItsLife(int availableMb, int victimCount)
      throws IOException {
    Container survivor = twoBorrowersOnAFullMachine();
    watch.step();
    FileUtils.deleteDirectory(proc.resolve("10").toFile());
    when(survivor.getResource())
        .thenAnswer(
            duringTheScan -> {
              available(availableMb);
              return Resource.newInstance(1024, 1);
            });
    now += 40;
    watch.step();

    assertThat(victims).hasSize(victimCount).startsWith(10);
  }
}
