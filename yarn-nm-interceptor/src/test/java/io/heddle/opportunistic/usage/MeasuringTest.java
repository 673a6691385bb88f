package io.heddle.opportunistic.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeasuringTest {
  @TempDir Path folder;

  /** It has 5,000 kB of page cache beside its own memory, and has used 40 ms of CPU. */
  private void process(int pid, int parent, int session, long virtual, long kb, long peakKb)
      throws IOException {
    Path own = Files.createDirectories(folder.resolve("" + pid));
    Files.writeString(
        own.resolve("stat"),
        "%d (a) Z (b) S %d %d %d 0 -1 0 0 0 0 0 1 1 1 1 20 0 1 0 77 %d 9 0"
            .formatted(pid, parent, session, session, virtual));
    Files.writeString(
        own.resolve("status"),
        "Name:\ta\nVmHWM:\t %d kB\nVmRSS:\t %d kB\nRssFile:\t 5000 kB\n"
            .formatted(peakKb + 5000, kb + 5000));
  }

  @Test
  void aContainerIsItsDescendantsAndItsSessionWithoutPageCache() throws IOException {
    process(10, 1, 10, 1, 100, 100);
    process(11, 10, 11, 2, 200, 9000);
    process(12, 1, 10, 3, 400, 400);
    process(20, 1, 20, 4, 800, 800);
    process(30, 1, 30, 5, 1600, 1600);

    Map<Integer, ProcessTable.Tree> trees =
        new ProcessTable(folder.toFile()).scan(Set.of(10, 20, 40));

    assertThat(trees).containsOnlyKeys(10, 20);
    assertThat(trees.get(10))
        .extracting("memoryKb", "peakKb", "cpuMillis", "groups")
        .containsExactly(700L, 9000L, 120L, Set.of(10, 11));
  }

  @Test
  void aChildThatHasJustForkedIsNotCountedTwiceAndAnOrphanStays() throws IOException {
    ProcessTable table = new ProcessTable(folder.toFile());
    process(10, 1, 10, 7, 100, 100);
    process(11, 10, 11, 7, 100, 100);
    assertThat(table.scan(Set.of(10)).get(10)).extracting("memoryKb").isEqualTo(100L);

    process(11, 1, 11, 8, 50, 100);
    assertThat(table.scan(Set.of(10)).get(10)).extracting("memoryKb").isEqualTo(150L);
  }

  private void edit(String file, String from, String to) throws IOException {
    Files.writeString(
        folder.resolve(file), Files.readString(folder.resolve(file)).replace(from, to));
  }

  @Test
  void aStrangerDoesNotJoinTheContainerThatGetsItsDeadParentsId() throws IOException {
    ProcessTable table = new ProcessTable(folder.toFile());
    process(30, 10, 30, 5, 1600, 1600);
    table.scan(Set.of(20));

    process(10, 1, 10, 1, 100, 100);
    edit("10/stat", " 77 ", " 78 ");

    assertThat(table.scan(Set.of(10)).get(10).pids).containsExactly(10);
  }

  @Test
  void aProcessThatGetsAStrangersIdIsFound() throws IOException {
    ProcessTable table = new ProcessTable(folder.toFile());
    process(10, 1, 10, 1, 100, 100);
    process(30, 1, 30, 5, 1600, 1600);
    table.scan(Set.of(10));

    process(30, 10, 10, 6, 200, 200);
    edit("30/stat", " 77 ", " 78 ");
    for (int scan = 0; scan < 32; scan++) {
      table.scan(Set.of(10));
    }

    assertThat(table.scan(Set.of(10)).get(10).memoryKb).isEqualTo(300);
  }

  @Test
  void aUserInThousandsOfGroupsIsMeasured() throws IOException {
    process(10, 1, 10, 1, 100, 100);
    edit("10/status", "VmHWM", "Groups:\t" + "1234567890 ".repeat(5000) + "\nVmHWM");

    assertThat(new ProcessTable(folder.toFile()).scan(Set.of(10)).get(10).memoryKb).isEqualTo(100);
  }

  /** No user can look below a plain file, so this fails for root too. */
  @Test
  void aFolderThatCannotBeReadIsUnknown() throws IOException {
    Path unreadable = Files.createFile(folder.resolve("plain")).resolve("app");

    assertThat(FileCounter.count(List.of(unreadable))).isSameAs(LocalFiles.UNKNOWN);
  }

  @Test
  void aLinkIsNotFollowedAndWhatLiesTooDeepIsData() throws IOException {
    Path linked = Files.createDirectory(folder.resolve("linked"));
    Files.createSymbolicLink(linked.resolve("loop"), Path.of("."));
    Files.createDirectories(folder.resolve("deep" + "/d".repeat(100)));

    assertThat(FileCounter.count(List.of(linked)).dataBytes).isEqualTo(1);
    assertThat(FileCounter.count(List.of(folder.resolve("deep"))).mayHoldData()).isTrue();
  }

  @Test
  void theMachinesUseLeavesOutWhatTheKernelCanFree() throws IOException {
    Files.writeString(
        folder.resolve("meminfo"),
        "MemTotal:   10240 kB\nMemFree:  1024 kB\nMemAvailable:   7168 kB\n");
    assertThat(new MachineMemory(folder.toFile()).read().usedMb()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "filecache/10/app.jar, false",
    "container_1_0001_01_000002/launch_container.sh, false",
    ".container_1_0001_01_000002.tokens.crc, false",
    "-4217315201798608651885_cache, false",
    "spark-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f/app.jar, false",
    "blockmgr-1/0c/shuffle_0_0_0.data, true",
    "blockmgr-1/0c/rdd_1_0, true",
    "output/attempt_1_0001_m_000000_0/file.out, true",
    "anything-else, true"
  })
  void tellsDataFromOtherFiles(String file, boolean data) throws IOException {
    Files.createDirectories(folder.resolve("blockmgr-0/0c"));
    Files.createDirectories(folder.resolve(file).getParent());
    Files.write(folder.resolve(file), new byte[10]);

    LocalFiles found = FileCounter.count(List.of(folder, folder.resolve("missing")));

    assertThat(found.bytes).isEqualTo(10);
    assertThat(found.mayHoldData()).isEqualTo(data);
  }

  @Test
  void noDataIsKnownOnlyFromALookThatBeganAfterTheLastContainerEnded() {
    ApplicationMeter app = new ApplicationMeter(1, 1);
    ContainerMeter container = new ContainerMeter(1, 2, false, 0);
    LocalFiles none = new LocalFiles(10, 0, true);
    assertThat(app.use().files.mayHoldData()).isTrue();

    app.started(container);
    app.looked(none, app.changes());
    assertThat(app.use().files.mayHoldData()).isTrue();

    long begun = app.changes();
    app.ended(container, 1);
    app.looked(none, begun);
    assertThat(app.use().files.mayHoldData()).isTrue();
    assertThat(app.awaitsLook()).isTrue();

    app.looked(none, app.changes());
    assertThat(app.use().files.mayHoldData()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"false, 350000, 2500", "true, 400000, 1500"})
  void sumsOutliveTheirContainerAndLeaveOutAnEarlierNodeManagersTime(
      boolean recovered, long usedMbMillis, long cpuMillis) {
    ApplicationMeter app = new ApplicationMeter(1, 1);
    ContainerMeter container = new ContainerMeter(1, 2, recovered, 0);
    app.started(container);
    assertThat(app.use().containers).as("unknown before a sample").isEmpty();

    ProcessTable.Tree tree = new ProcessTable.Tree();
    tree.memoryKb = 100 * 1024;
    tree.cpuMillis = 1000;
    container.sample(tree, 512, 1, 1000);
    tree.peakKb = 300 * 1024;
    tree.cpuMillis = 2000;
    container.sample(tree, 512, 1, 3000);
    app.ended(container, 4000);

    ContainerUse last = app.use().containers.get(0);
    assertThat(last)
        .extracting("memoryMb", "peakMemoryMb", "ended")
        .containsExactly(0L, 300L, true);
    app.drop(List.of(container));
    assertThat(app.use().containers).isEmpty();
    assertThat(app.use().totals)
        .extracting("heldMbMillis", "usedMbMillis", "cpuMillis")
        .containsExactly(512 * 4000L, usedMbMillis, cpuMillis);
  }
}
