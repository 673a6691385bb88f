package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.Why;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptUnregistrationEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where the causes of waits show unasked: the diagnostics and the gauges. */
@Tag("every-version")
class WaitReportsTest {
  private static final long MINUTE = 60_000;

  @Test
  void aLongWaitIsInTheDiagnosticsAndGaugesUntilItEnds() {
    VirtualClock clock = new VirtualClock();
    try (SimCluster cluster = heddle().onClock(clock).start()) {
      SimApp served = cluster.startApp("default");
      fill(served, cluster.addNode(gb(64)), 1, 64);
      SimApp cancelled = cluster.startApp("default");
      served.allocate(anywhere(1, 16));
      clock.moveTo(MINUTE);
      cluster.heartbeatAll();
      cancelled.allocate(request(1, 1, "no\nwhere", 1, 1, true), request(1, 1, "*", 1, 1, false));

      assertThat(Why.in(cluster).report().applications)
          .extracting(app -> app.id, app -> app.ageMillis)
          .containsExactly(tuple(served.id(), MINUTE), tuple(cancelled.id(), 0L));
      assertThat(diagnostics(served))
          .startsWith(
              "Heddle: it has waited 60 s for 1 container of 16 GB. No node in the default partition has 16 GB free")
          .endsWith("No setting helps.");
      assertThat(diagnostics(cancelled)).isEmpty();
      assertThat(metric("OldestWaitingAskSeconds")).isEqualTo(60);
      assertThat(metric("WaitingAsks")).isEqualTo(2);
      assertThat(metric("WaitingAsksByCause.cluster-full")).isEqualTo(1);

      clock.moveTo(5 * MINUTE);
      assertThat(metric("SecondsSinceLastPass")).isEqualTo(240);
      Await.until(
          "a survey that nobody asked for",
          () -> diagnostics(cancelled).contains("insists on no?where"));

      cancelled.allocate(request(1, 1, "*", 0, 1, false));
      cluster.addNodes(1, gb(64));
      cluster.heartbeatAll();
      assertThat(served.allocate()).hasSize(1);
      assertThat(diagnostics(served) + diagnostics(cancelled)).isEmpty();
      assertThat(metric("SecondsSinceLastPass")).isZero();

      clock.moveTo(6 * MINUTE);
      assertThat(Why.in(cluster).report().applications).isEmpty();
      assertThat(metric("OldestWaitingAskSeconds") + metric("WaitingAsksByCause.cluster-full"))
          .isZero();
    }
  }

  @Test
  void theNoteIsNotTheLastWordOfAJobThatSucceeds() {
    VirtualClock clock = new VirtualClock();
    try (SimCluster cluster = heddle().onClock(clock).start()) {
      cluster.addNode(gb(64));
      SimApp app = cluster.startApp("default");
      app.allocate(anywhere(2, 64));
      clock.moveTo(MINUTE);
      Why.in(cluster).report();
      assertThat(diagnostics(app)).startsWith("Heddle:");

      cluster.dispatch(
          new RMAppAttemptUnregistrationEvent(
              app.attemptId(), "", FinalApplicationStatus.SUCCEEDED, ""));
      cluster.heartbeatUntil("its end", () -> app.rmApp().isAppInCompletedStates());

      assertThat(diagnostics(app)).isEmpty();
    }
  }

  private static String diagnostics(SimApp app) {
    return app.rmApp().getDiagnostics().toString();
  }
}
