package io.heddle.tools.replay;

import static io.heddle.tools.replay.Histories.HOUR;
import static io.heddle.tools.replay.Histories.job;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** One node of 100 GB, with vcores to spare. */
class LendingReplayTest {
  private static final Site LENDING =
      Site.withEqualQueues(List.of(new Node("n", Size.of(102_400, 1000))), List.of("q"))
          .with(
              Map.of(
                  "heddle.scheduler.lending.enabled", "true",
                  "yarn.scheduler.capacity.root.heddle.use-lent-room", "true"));

  private static Job using(int gigabytes, Job row) {
    return new Job(
        row.file(),
        2,
        row.submit(),
        row.duration(),
        row.owner(),
        row.size(),
        row.count(),
        false,
        false,
        true,
        new Job.Use(1024L * gigabytes, 1));
  }

  private static Schedule replay(Scheme scheme, Job... jobs) throws BadInputException {
    return Replay.run(new History(List.of(jobs)), LENDING, scheme, done -> {});
  }

  @Test
  void onlyRoomThatWasMeasuredAsUnusedIsLentAndOnlyByHeddle() throws BadInputException {
    Job full = job("q", 0, 2, 100, 1);
    Job late = using(10, job("q", 0.5, 1, 20, 1));

    assertThat(replay(Scheme.PACK, using(40, full), late).jobs().get(1).millis()).isEqualTo(HOUR);
    assertThat(
            List.of(
                replay(Scheme.PACK, using(80, full), late),
                replay(Scheme.PACK, full, late),
                replay(Scheme.STOCK, using(40, full), late)))
        .allMatch(schedule -> schedule.jobs().get(1).millis() > 2 * HOUR);
  }

  @Test
  void aContainerThatIsTakenBackRunsAgainFromItsBeginning() throws BadInputException {
    Schedule schedule =
        replay(
            Scheme.PACK,
            using(10, job("q", 0, 1, 100, 1)),
            using(20, job("q", 0.5, 2, 20, 1)),
            using(90, job("q", 0.75, 1, 100, 1)));

    assertThat(schedule.takenBack()).singleElement().matches(run -> run.end() < 1.01 * HOUR);
    assertThat(schedule.runs()).hasSize(3);
    assertThat(schedule.jobs().get(1).millis()).isBetween(7 * HOUR / 2, 18 * HOUR / 5);
  }
}
