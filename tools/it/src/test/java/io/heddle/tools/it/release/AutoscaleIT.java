package io.heddle.tools.it.release;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.it.fixture.HostScripts;
import io.heddle.tools.jobs.WordCount;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.HistoryFiles;
import io.heddle.tools.workload.Job;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code heddle autoscale} with real jobs and NodeManagers; the test plays the provider of hosts.
 * The first host stays, and has room for just the two masters. Its log then serves the commands
 * that read logs.
 */
@Tag("long")
class AutoscaleIT {
  private static final List<String> RENTED = List.of("host2", "host3");

  private LocalCluster cluster;
  private HostScripts scripts;
  private int served;

  @Test
  void growsForSparkAndMapReduceAndShrinksUnderALiveSession(@TempDir Path folder) throws Exception {
    scripts = new HostScripts(folder);
    try (LocalCluster started =
        LocalCluster.builder()
            .nodes(3)
            .shuffle()
            .set("yarn.nodemanager.resource.memory-mb", 2048)
            .setOn("host1", Map.of("yarn.nodemanager.resource.memory-mb", "1536"))
            .set("yarn.scheduler.capacity.maximum-am-resource-percent", 1)
            .start()) {
      cluster = started;
      startWithOneHost();
      Object[] command =
          scripts.command(
              cluster.rm().web(),
              "--max-hosts",
              3,
              "--keep",
              "host1",
              "--idle-timeout",
              "3s",
              "--interval",
              "1s");
      FutureTask<CommandRun> loop = new FutureTask<>(() -> CommandRun.of(command));
      Thread thread = new Thread(loop);
      thread.start();
      try {
        runJobs(folder.resolve("go on"));
      } finally {
        thread.interrupt();
        System.out.println(loop.get(1, MINUTES).out());
      }
      readTheLog();
    }
  }

  private void runJobs(Path gate) throws Exception {
    LocalApp spark =
        SparkSum.submit(cluster, SparkSum.SPARK_3, "", 1, "IdleSession", gate.toString());
    provideUntil("Spark's host to come and go", () -> served >= 2 || spark.hasEnded());
    assertThat(scripts.calls()).containsExactly("add host2", "remove host2");
    assertThat(spark.hasEnded()).isFalse();

    WordCount words =
        WordCount.submit(cluster, 1, Map.of(MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT, "0"));
    provideUntil("MapReduce and its hosts to end", () -> words.app().hasEnded() && isSmall());
    words.awaitAndCheck();

    Files.createFile(gate);
    provideUntil("Spark and its host to end", () -> spark.hasEnded() && isSmall());
    spark.awaitSuccess();
    assertThat(spark.masterOutput()).contains("first sum 500500", "second sum 500500");
    assertThat(
            scripts.calls().stream()
                .filter(call -> call.startsWith("add") && call.contains("host2")))
        .as("an old name is used again")
        .hasSizeGreaterThan(1);
  }

  private void readTheLog() throws IOException {
    Path log = cluster.rm().log();
    CommandRun usage = CommandRun.of("usage", log, "--by", "job", "--csv", "-");
    assertThat(usage.out().lines().skip(1))
        .as(usage.err())
        .hasSize(2)
        .noneMatch(row -> row.contains(",,"));

    History history = HistoryFiles.read(List.of(log), System.out::println);
    assertThat(history.applications())
        .map(List::size)
        .as("a driver and an executor for each sum; a master, the maps and a reducer")
        .containsExactly(3, WordCount.MAPS + 2);
    assertThat(history.jobs()).allMatch(Job::askKnown);
    assertThat(history.hasUse()).isTrue();
  }

  private boolean isSmall() {
    return RENTED.stream().noneMatch(host -> cluster.node(host).isStarted());
  }

  private void provideUntil(String what, Callable<Boolean> condition) {
    Await.until(
        what,
        Duration.ofMinutes(4),
        () -> {
          for (List<String> calls = scripts.calls(); served < calls.size(); served++) {
            provide(List.of(calls.get(served).split(" ", -1)));
          }
          return condition.call();
        });
  }

  /** A NodeManager must have been told to shut down by the time that its host is removed. */
  private void provide(List<String> call) {
    for (String host : call.subList(1, call.size())) {
      if (call.get(0).equals("add")) {
        cluster.node(host).start();
      } else {
        cluster.node(host).awaitExit();
      }
    }
  }

  private void startWithOneHost() throws Exception {
    change("mark", "decommission");
    RENTED.forEach(host -> cluster.node(host).awaitExit());
    change("unmark");
  }

  private void change(String... steps) throws Exception {
    URI marks = cluster.rm().web().resolve("heddle/marks?user.name=ops");
    for (String step : steps) {
      String body = "{\"%s\": [\"%s\"]}".formatted(step, String.join("\", \"", RENTED));
      HttpRequest request =
          HttpRequest.newBuilder(marks)
              .header("Content-Type", "application/json")
              .POST(BodyPublishers.ofString(body))
              .build();
      assertThat(HttpClient.newHttpClient().send(request, BodyHandlers.ofString()).body())
          .contains(RENTED);
    }
  }
}
