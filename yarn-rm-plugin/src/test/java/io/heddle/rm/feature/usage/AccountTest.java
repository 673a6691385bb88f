package io.heddle.rm.feature.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.LocalFiles;
import io.heddle.common.measure.NodeUse;
import io.heddle.common.measure.UseTotals;
import io.heddle.rm.feature.usage.HeldContainers.End;
import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.Asked;
import io.heddle.rm.history.HistoryLine;
import io.heddle.rm.history.Job;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.Preempted;
import io.heddle.rm.history.Role;
import io.heddle.rm.history.Size;
import io.heddle.rm.history.SizeUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

class AccountTest {
  private static final Size GB = new Size(1000, 2, 1);
  private static final long FIRST = HeldContainers.keyOf(1, 1);

  private final List<HistoryLine> lines = new ArrayList<>();
  private Account account = open(1, "job", false, 0);

  private static Account open(int id, String name, boolean recovered, long now) {
    Job job =
        new Job(ApplicationId.newInstance(1, id).toString(), "ada", name, "YARN", List.of(), 0);
    return new Account(job, "root.a", recovered, now);
  }

  /** A report of the first container, which has used 100 MB for so many seconds. */
  private void report(long nodeStartedAt, long seconds, long peakMb, boolean ended, long now) {
    UseTotals totals = new UseTotals(1000 * seconds * 1000, 100 * seconds * 1000, 0, 0);
    ContainerUse container = new ContainerUse(1, 1, 1000, 100, peakMb, 0, 0, ended);
    ApplicationUse use = new ApplicationUse(1, 1, totals, LocalFiles.UNKNOWN, List.of(container));
    account.reported(account.readingOf("node", use), nodeStartedAt, use, now);
  }

  @Test
  void containersOfTwoAttemptsAreTwoAndEachCountsOnce() {
    long second = HeldContainers.keyOf(2, 1);
    account.containers.started(FIRST, Role.MASTER, GB, 0);
    account.containers.started(FIRST, Role.MASTER, GB, 1000);
    account.containers.started(second, Role.MASTER, GB, 5000);
    account.containers.ended(FIRST, End.PREEMPTED, 6000);
    account.containers.ended(FIRST, End.PREEMPTED, 7000);

    JobRun run = account.close("KILLED", 9000, lines::add);
    assertThat(run.totals.allocatedMbSeconds).isEqualTo(10_000);
    assertThat(run.totals.allocatedVcoreSeconds).isEqualTo(20);
    assertThat(run.totals.allocatedGpuSeconds).isEqualTo(10);
    assertThat(run.preempted).usingRecursiveComparison().isEqualTo(new Preempted(1, 1, 6000));
    account.close("KILLED", 20_000, lines::add);
    assertThat(lines).hasSize(1);
  }

  @Test
  void aRepeatedReportAddsNothingAndARestartedNodeCountsFromZero() {
    account.containers.started(FIRST, Role.TASK, GB, 0);
    report(0, 10, 100, false, 10_000);
    report(0, 10, 100, false, 11_000);
    report(15, 5, 100, false, 20_000);

    assertThat(account.run(20_000).totals.usedMbSeconds).isEqualTo(1500);
    assertThat(account.run(20_000).totals.measuredMbSeconds).isEqualTo(15_000);
    assertThat(account.present(20_000).usedMb).isEqualTo(100);
    assertThat(account.present(20_000).localBytes).isNull();
    assertThat(account.present(60_000).isMeasured()).as("once the node is silent").isFalse();
  }

  @Test
  void eachAccountGetsItsOwnInWhateverOrderANodeListsThem() {
    Map<ApplicationId, Account> open = new HashMap<>();
    for (int id = 1; id <= 5; id++) {
      Account one = open(id, "job", false, 0);
      one.containers.started(FIRST, Role.TASK, GB, 0);
      open.put(ApplicationId.newInstance(1, id), one);
    }
    NodeReports reports = new NodeReports(open, container -> {});
    Random dice = new Random(1);
    List<Integer> ids = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6));
    for (long second = 1; second <= 100; second++) {
      Collections.swap(ids, dice.nextInt(6), dice.nextInt(6));
      // The node samples every third second.
      long millis = second / 3 * 3000;
      List<ApplicationUse> listed = new ArrayList<>();
      for (int id : ids.subList(second == 100 ? 0 : dice.nextInt(3), 6)) {
        ContainerUse container = new ContainerUse(1, 1, 1000, id, id, 0, 0, false);
        UseTotals totals = new UseTotals(1000 * millis, id * millis, 0, 0);
        listed.add(new ApplicationUse(1, id, totals, LocalFiles.UNKNOWN, List.of(container)));
      }
      reports.take(NodeId.newInstance("host", 1), new NodeUse(0, false, listed), second * 1000);
    }

    open.forEach(
        (id, one) ->
            assertThat(one.run(100_000).totals.usedMbSeconds).isEqualTo(99.0 * id.getId()));
  }

  @Test
  void theLastPeakOfAReleasedContainerCountsAndItsLastSecondsDoNot() {
    account.containers.started(FIRST, Role.TASK, GB, 0);
    report(0, 9, 100, false, 9000);
    account.containers.ended(FIRST, End.ORDINARY, 10_000);
    report(0, 12, 900, true, 12_000);

    SizeUse use = account.run(12_000).sizes.get(0);
    assertThat(use.peakMb).isEqualTo(900);
    assertThat(use.totals.measuredMbSeconds).isCloseTo(10_000, within(1e-6));
    assertThat(account.containers.knows(FIRST)).isFalse();
  }

  @Test
  void whatWasMeasuredBeforeATakeoverIsLeftToTheEarlierLines() {
    account = open(1, "job", true, 100_000);
    account.containers.started(FIRST, Role.TASK, GB, 0);
    report(0, 101, 100, false, 101_000);
    report(0, 110, 100, false, 110_000);

    assertThat(account.run(110_000).totals.allocatedMbSeconds).isEqualTo(110_000);
    assertThat(account.run(110_000).totals.usedMbSeconds).isEqualTo(900);
  }

  @Test
  void aContainerThatHadoopDropsUnannouncedEndsAtTheSecondLook() {
    account.containers.started(FIRST, Role.TASK, GB, 0);
    account.containers.keepOnly(Set.of(), 5000);
    account.containers.keepOnly(Set.of(), 10_000);
    assertThat(account.run(99_000).totals.allocatedMbSeconds).isEqualTo(10_000);
  }

  @Test
  void waitsGoToTheCausesThatSurveysFind() {
    WaitTally waits = account.waits;
    waits.opened("maps", 0);
    waits.closed("maps", 500);
    waits.opened("maps", 1000);
    waits.opened("reducers", 2000);
    waits.surveyed("user-limit", false, 5000);
    waits.closed("maps", 7000);
    waits.surveyed("cluster-full", false, 10_000);
    waits.closed("reducers", 12_000);
    waits.surveyed("cluster-full", false, 12_100);
    waits.surveyed("opportunistic", true, 20_000);
    waits.surveyed(null, false, 25_000);

    assertThat(waits.seconds(99_000))
        .isEqualTo(
            Map.of("brief", 0.5, "user-limit", 9.0, "cluster-full", 2.0, "opportunistic", 5.0));
  }

  @Test
  void aRunningJobHasALineEveryFiveMinutes() {
    for (long now = 0; now <= 1_000_000; now += 5000) {
      account.writeIfOlder(Account.LINE_MILLIS, now, lines::add);
    }
    assertThat(lines)
        .map(line -> ((JobLine) line).at)
        .containsExactly(300_000L, 600_000L, 900_000L);
  }

  @Test
  void endlessSizesAndAsksMakeShortLinesWithTrueTotals() {
    for (int i = 0; i < 1000; i++) {
      account.containers.started(i, Role.TASK, new Size(i + 1, 1, 0), 0);
      account.asks.add(new Asked(i * 2000L, Role.TASK, GB, 1, i % 2 == 0 ? 0 : i, ""));
    }

    JobRun run = account.close("FAILED", 1000, lines::add);
    assertThat(run.sizes).hasSize(HeldContainers.MOST_SIZES);
    assertThat(run.totals.allocatedMbSeconds).isEqualTo(1000 * 1001 / 2.0);
    AskLine asks = (AskLine) lines.get(0);
    assertThat(asks.asks).hasSize(AskLog.MOST_ASKS);
    assertThat(asks.leftOut).isEqualTo(500 - AskLog.MOST_ASKS / 2);
    assertThat(asks.asks.stream().mapToLong(ask -> ask.count).sum() + asks.leftOut).isEqualTo(1000);
  }

  @Test
  void aJobsPeakOutlivesTheRecordOfItsRun() {
    Accounts accounts = new Accounts(() -> 0, () -> 1);
    for (int id = 1; id <= Accounts.MOST_ENDED + 1; id++) {
      account = open(id, "daily " + id, false, 0);
      account.containers.started(FIRST, Role.TASK, GB, 0);
      report(0, 1, id == 1 ? 500 : 100, false, 1000);
      accounts.retire(
          ApplicationId.newInstance(1, id), account, account.close("SUCCEEDED", 1000, line -> {}));
    }

    assertThat(accounts.all()).hasSize(Accounts.MOST_ENDED);
    assertThat(accounts.find("application_1_0001")).isNull();
    assertThat(accounts.detailsOf(List.of(account.run(1000))).get(0).advice.get(0).advisedMb)
        .isEqualTo(640);
  }
}
