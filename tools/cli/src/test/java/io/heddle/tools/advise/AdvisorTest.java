package io.heddle.tools.advise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.replay.Leaves;
import io.heddle.tools.replay.Site;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * The bounds of a search, on ten queues whose jobs each need four times the guarantee, one after
 * another.
 */
class AdvisorTest {
  private static Findings adviseFor(int replays) throws BadInputException {
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Job.Owner owner = new Job.Owner("", "q" + i, "ada", Set.of());
      jobs.add(
          new Job(
              Path.of("h.csv"),
              i,
              i * 10_000_000L,
              (i + 1) * 100_000L,
              owner,
              Size.of(1024, 1),
              4,
              false,
              false));
    }
    History history = new History(jobs);
    Site equal =
        Site.withEqualQueues(List.of(new Node("n", Size.of(10_240, 10))), history.queues());
    Map<String, String> limits = new HashMap<>();
    history
        .queues()
        .forEach(
            queue ->
                limits.put("yarn.scheduler.capacity.root." + queue + ".user-limit-factor", "1"));
    Site site = equal.with(limits);
    AtomicInteger begun = new AtomicInteger();
    Trials trials =
        new Trials(
            history,
            site,
            () -> begun.get() > replays,
            run -> {
              begun.incrementAndGet();
              return started -> {};
            });
    return Advisor.advise(site, Leaves.of(history, site), trials);
  }

  @Test
  void whenTheTimeIsUpItGivesWhatIsProvedForTheLongestWaitsAndSaysWhatIsLeft() throws IOException {
    Findings findings = adviseFor(3);

    assertThat(findings.all())
        .map(advice -> advice.changes().get(0).queue())
        .containsExactly("root.q9", "root.q8");
    assertThat(String.join("\n", findings.untried()))
        .contains("wait in 10 queues, and the 8", "The time was up");
  }

  @Test
  void withoutOneWholeReplayThereIsNoAdvice() {
    assertThatThrownBy(() -> adviseFor(0)).hasMessageContaining("raise --minutes");
  }
}
