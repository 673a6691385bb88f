package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.heddle.opportunistic.hadoop.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("NullAway.Init")
class ContainerWatchTest {
  @TempDir Path proc;
  private final Context context = mock(Context.class, RETURNS_DEEP_STUBS);
  private final UseBook book = new UseBook();
  private ContainerWatch watch;
  private long now;

  @BeforeEach
  void watchAnIdleMachine() throws IOException {
    Files.writeString(proc.resolve("meminfo"), "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB\n");
    Clock clock = mock(Clock.class, call -> now);
    watch = new ContainerWatch(context, proc.toFile(), book, mock(TakeBack.class), clock);
  }

  private Container start(int pid) {
    ContainerId id = ContainerId.fromString("container_1_0001_01_0000" + pid);
    Container container = mock(Container.class, RETURNS_DEEP_STUBS);
    when(container.getContainerId()).thenReturn(id);
    when(container.getResource()).thenReturn(Resource.newInstance(1024, 1));
    when(container.getContainerTokenIdentifier().getAllcationTags()).thenReturn(Set.of());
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
}
