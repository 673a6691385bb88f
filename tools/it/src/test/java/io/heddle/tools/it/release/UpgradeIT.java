package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.rm.HeddleScheduler;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.GatedJob;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.Placement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Takes a cluster from the earlier release to this one and back, a daemon at a time, under one job.
 * Each release's NodeManager half meets the other's ResourceManager half, and its stored entry.
 */
@Tag("long")
class UpgradeIT {
  private static final Resource SIZE = Resource.newInstance(256, 1);

  /** The job's cap on opportunistic containers. Asks above it wait in the interceptor. */
  private static final int CAP = 3;

  private static final int WAITING = 3;

  private record Release(Path jars, String version) {}

  private LocalCluster cluster;
  private GatedJob job;
  private int priority;

  @Test
  void aJobKeepsItsContainersAndItsWaitingAsks() throws IOException {
    assumeTrue(EarlierRelease.isInHistory(), "This copy has no commit " + EarlierRelease.COMMIT);
    Release earlier = new Release(EarlierRelease.jars(), EarlierRelease.VERSION);
    Release current =
        new Release(
            Installation.lib(), HeddleScheduler.class.getPackage().getImplementationVersion());
    assertThat(current.version()).isNotEqualTo(earlier.version());
    try (LocalCluster started =
            LocalCluster.builder()
                .nodes(2)
                .jars(earlier.jars())
                .recoverable()
                .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250)
                .set(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 2000)
                .set("heddle.opportunistic.max-containers-per-application", CAP)
                .start();
        GatedJob running = new GatedJob(RemoteMaster.start(started, submission -> {}))) {
      cluster = started;
      job = running;
      Daemon own = job.master().node();
      Daemon other = cluster.nodes().stream().filter(node -> node != own).findFirst().orElseThrow();
      List.of(cluster.rm(), own, other).forEach(daemon -> assertRuns(daemon, earlier));
      startOneOfEachKind();

      moveResourceManager(current);
      startOneOfEachKind();
      assertThat(usedMbSeconds().isNull())
          .as("use on the earlier NodeManagers is unknown")
          .isTrue();
      move(other, current);
      startOneOfEachKind();

      // The job says this once. From here on, only the NodeManager's state store remembers it.
      AllocateRequest overCap = Master.request(opportunistic(WAITING));
      overCap.setResourceBlacklistRequest(
          ResourceBlacklistRequest.newInstance(List.of(own.name()), List.of()));
      job.call(overCap);
      awaitWaiting(WAITING);
      move(own, current);
      cluster.await("use to be reported", () -> usedMbSeconds().asLong() > 0);
      assertThat(serveOneOf(WAITING)).isEqualTo(other.name());
      move(own, earlier);
      assertThat(serveOneOf(WAITING - 1)).isEqualTo(other.name());
      move(own, current);
      assertThat(serveOneOf(WAITING - 2)).isEqualTo(other.name());

      moveResourceManager(earlier);
      releaseOneOpportunistic();
      startOneOfEachKind();

      int expected = 4 * 2 + WAITING;
      job.finish(expected);
      assertThat(job.failures()).isEmpty();
      assertThat(job.granted())
          .extracting(Container::getId)
          .hasSize(expected)
          .doesNotHaveDuplicates();
      assertThat(Placement.of(job.master().app()))
          .hasSize(1 + expected)
          .allMatch(one -> one.opportunistic() ? one.byInterceptor() : one.byScheduler());
      assertThat(interceptorMetric("Fallbacks")).isZero();
    }
  }

  private void startOneOfEachKind() {
    int before = job.granted().size();
    job.ask(SimApp.ask(++priority, SIZE, 1), opportunistic(1));
    job.awaitStarted(before + 2);
    assertThat(interceptorMetric("Fallbacks")).isZero();
  }

  /** Makes room under the cap for one of the asks that wait, and returns the host that it got. */
  private String serveOneOf(int waiting) {
    int before = job.granted().size();
    awaitWaiting(waiting);
    releaseOneOpportunistic();
    job.awaitStarted(before + 1);
    awaitWaiting(waiting - 1);
    assertThat(interceptorMetric("Fallbacks")).isZero();
    return job.granted().get(before).getNodeId().getHost();
  }

  private void releaseOneOpportunistic() {
    Container oldest =
        job.live().stream()
            .filter(container -> container.getExecutionType() == ExecutionType.OPPORTUNISTIC)
            .findFirst()
            .orElseThrow();
    job.release(List.of(oldest));
    job.callUntil("the end of " + oldest.getId(), () -> !job.live().contains(oldest));
  }

  private void moveResourceManager(Release release) {
    move(cluster.rm(), release);
    assertThatThrownBy(job::ask).hasCauseInstanceOf(ApplicationMasterNotRegisteredException.class);
    job.master().register();
  }

  /**
   * Restarts a daemon on a release, and waits until the ResourceManager has all containers again.
   */
  private void move(Daemon daemon, Release release) {
    daemon.useJars(release.jars()).restart();
    cluster.awaitReady();
    assertRuns(daemon, release);
    var attempt = job.master().container().getApplicationAttemptId();
    var live = job.live().stream().map(Container::getId).toList();
    cluster.await(
        "the RM to list " + live,
        () ->
            cluster.yarn().getContainers(attempt).stream()
                .map(ContainerReport::getContainerId)
                .toList()
                .containsAll(live));
  }

  private void assertRuns(Daemon daemon, Release release) {
    for (String part :
        daemon == cluster.rm()
            ? List.of("HeddleScheduler", "Heddle opportunistic processor")
            : List.of("Heddle opportunistic listener")) {
      assertThat(
              Pattern.compile(part + " (\\d\\S*) .*started")
                  .matcher(daemon.logText())
                  .results()
                  .map(start -> start.group(1)))
          .as("the starts of %s in %s", part, daemon)
          .endsWith(release.version());
    }
  }

  private JsonNode usedMbSeconds() {
    return cluster.rm().get("heddle/usage").at("/applications/0/usedMbSeconds");
  }

  private void awaitWaiting(int count) {
    cluster.await(count + " waiting asks", () -> interceptorMetric("Waiting") == count);
  }

  private long interceptorMetric(String name) {
    return job.master()
        .node()
        .jmx("Hadoop:service=NodeManager,name=HeddleOpportunisticNM")
        .required(name)
        .asLong();
  }

  private ResourceRequest opportunistic(int count) {
    ResourceRequest ask = SimApp.ask(++priority, SIZE, count);
    ask.setExecutionTypeRequest(
        ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true));
    return ask;
  }
}
