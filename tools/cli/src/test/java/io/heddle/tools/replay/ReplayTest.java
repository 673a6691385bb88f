package io.heddle.tools.replay;

import static io.heddle.tools.replay.Histories.HOUR;
import static io.heddle.tools.replay.Histories.job;
import static io.heddle.tools.replay.Histories.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.HistoryFiles;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

@Tag("every-version")
class ReplayTest {
  private static Usage replay(Scheme scheme, List<Node> nodes, List<Job> jobs) throws IOException {
    History history = new History(jobs);
    Site site = Site.withEqualQueues(nodes, history.queues());
    return new Usage(Replay.run(history, site, scheme, done -> {}), site);
  }

  @ParameterizedTest
  @FieldSource("io.heddle.tools.cluster.Scheme#POLICIES")
  void anOverloadedClusterRunsEverythingAndTheSameWayTwice(Scheme scheme) throws IOException {
    Random random = new Random(1);
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      int gigabytes = 1 << random.nextInt(4);
      jobs.add(
          job("q" + i % 3, 24 * random.nextDouble(), 1 + random.nextInt(4), gigabytes, 1 + i % 3));
    }

    Usage usage = replay(scheme, nodes(8, 8, 8, 16, 4), jobs);

    assertThat(usage.schedule().neverStarted()).isZero();
    assertThat(usage.schedule().waits().median()).isGreaterThan(HOUR);
    assertThat(replay(scheme, nodes(8, 8, 8, 16, 4), jobs).schedule()).isEqualTo(usage.schedule());
  }

  @ParameterizedTest
  @FieldSource("io.heddle.tools.cluster.Scheme#POLICIES")
  void aQueueMayFillTheClusterAndAWaitEndsWithinAHeartbeatOfRoom(Scheme scheme) throws IOException {
    List<Job> jobs =
        List.of(job("a", 0, 1000, 8, 1), job("a", 0, 500, 8, 2), job("b c", 100, 1, 8, 1));

    List<Run> runs = replay(scheme, nodes(8, 8, 8), jobs).schedule().runs();

    assertThat(runs.subList(0, 3)).allMatch(run -> run.waited() < 2000);
    assertThat(runs.get(3).waited()).isBetween(400 * HOUR, 400 * HOUR + 3000);
  }

  @Test
  void growthBeyondAGuaranteeTakesHeddleNoLongerThanStock() throws IOException {
    List<Job> jobs = List.of(job("idle", 0, 1, 1, 1), job("busy", 0.1, 1, 1, 600));

    long stock = replay(Scheme.STOCK, nodes(320, 320), jobs).schedule().runs().get(600).waited();
    long heddle = replay(Scheme.HEDDLE, nodes(320, 320), jobs).schedule().runs().get(600).waited();

    assertThat(heddle).isBetween(stock - 5000, stock + 1000);
  }

  @Test
  void wholeSecondsFavourNoNodeUnderStock() throws IOException {
    List<Job> jobs = IntStream.range(0, 40).mapToObj(hour -> job("q", hour, 0.5, 1, 1)).toList();

    Schedule schedule = replay(Scheme.STOCK, nodes(8, 8, 8, 8), jobs).schedule();

    assertThat(schedule.runs()).map(Run::node).containsOnly(0, 1, 2, 3);
  }

  @Test
  void packAddsToTheHostWithOldContainersThoughAnotherIsTighter() throws IOException {
    List<Job> jobs = List.of(job("q", 0, 100, 3, 1), job("q", 10, 2, 6, 1), job("q", 11, 50, 2, 1));

    assertThat(replay(Scheme.PACK, nodes(8, 8), jobs).hosts().hours()).isEqualTo(100 + 2);
  }

  @Test
  void packLearnsWhichQueuesContainersLast() throws IOException {
    List<Job> jobs =
        List.of(
            job("slow", 0, 50, 1, 8),
            job("quick", 100, 2, 6, 1),
            job("slow", 100.5, 50, 5, 1),
            job("other", 101, 40, 2, 1));

    assertThat(replay(Scheme.PACK, nodes(8, 8), jobs).hosts().hours()).isEqualTo(50 + 2 + 50);
  }

  @Test
  void packLearnsThatMastersOutlastTheirQueuesTasks() throws IOException {
    List<Job> jobs =
        List.of(
            master(job("q", 0, 50, 1, 8)),
            job("q", 100, 2, 6, 1),
            master(job("q", 100.5, 50, 4, 1)),
            job("q", 100.5, 0.25, 3, 1),
            job("q", 101, 40, 2, 1));

    assertThat(replay(Scheme.PACK, nodes(8, 8), jobs).hosts().hours()).isEqualTo(50 + 2 + 50);
  }

  private static Job master(Job job) {
    return new Job(
        job.file(),
        job.line(),
        job.submit(),
        job.duration(),
        job.owner(),
        job.size(),
        job.count(),
        true,
        false);
  }

  @Test
  void theLogOfARealRunGivesItsContainersAndResourceHours(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("rm.log");
    Logger logger = Logger.getLogger("org.apache.hadoop.yarn.server.resourcemanager");
    FileAppender file = new FileAppender(new PatternLayout("%d{ISO8601} %p %c: %m%n"), "" + log);
    long outer;
    long inner;
    try (SimCluster cluster = SimCluster.builder().dominantResources(Size.GPU).start()) {
      cluster.addNodes(2, Resource.newInstance(8192, 8, Map.of(Size.GPU, 2L)));
      logger.addAppender(file);
      logger.setLevel(Level.INFO);
      SimApp app = cluster.submit("ada", submission -> submission.setUnmanagedAM(false));
      app.register();
      outer = -System.currentTimeMillis();
      List<Container> tasks =
          app.await(3, SimApp.ask(1, Resource.newInstance(2048, 2, Map.of(Size.GPU, 1L)), 3));
      inner = -System.currentTimeMillis();
      Thread.sleep(200);
      inner += System.currentTimeMillis();
      cluster.finish(tasks.get(0));
      app.allocate(List.of(), List.of(tasks.get(1).getId()));
      app.finish();
      outer += System.currentTimeMillis();
    } finally {
      logger.setLevel(null);
      logger.removeAppender(file);
      file.close();
    }
    List<String> notes = new ArrayList<>();
    History history = HistoryFiles.read(List.of(log), notes::add);

    Usage usage =
        replay(
            Scheme.PACK,
            List.of(new Node("n", Size.of(16_384, 16).with(Size.GPU, 4))),
            history.jobs());

    assertThat(notes).as("nothing is guessed but the time of the asks").hasSize(1);
    assertThat(usage.schedule().runs())
        .map(run -> run.job().master())
        .containsExactly(true, false, false, false);
    assertThat(history.jobs())
        .allMatch(
            job -> job.owner().user().equals("ada") && job.owner().queue().endsWith("default"));
    assertThat(Math.round(usage.resourceHours(Size.GPU) * HOUR)).isBetween(3 * inner, 3 * outer);
  }
}
