package io.heddle.tools.it.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.it.fixture.Why;
import java.util.Map;

/**
 * Holds a cause against the truth: once its advice is followed, the ask is served or shows the
 * next.
 */
abstract class ExplainedCluster extends RuledCluster {

  WaitingAsk waits(SimApp app, Cause cause, String setting, String... words) {
    // Who is ahead is as of the latest survey.
    cluster.heartbeatUntil(
        "the cause " + cause + ", not: " + whyWaits(app), () -> Why.firstAskOf(app).cause == cause);
    WaitingAsk ask = Why.firstAskOf(app);
    assertThat(ask.explanation).contains(words);
    assertThat(ask.advice == null ? null : ask.advice.setting).isEqualTo(setting);
    assertThat(ask.explanation.contains("No setting helps.")).isEqualTo(setting == null);
    return ask;
  }

  /** Does just what the advice says. */
  void follow(WaitingAsk ask) throws Exception {
    Why.follow(cluster, ask.advice);
  }

  void set(String key, Object value) throws Exception {
    cluster.refreshQueues(Map.of(key, value.toString()));
  }

  void isServed(SimApp app) {
    cluster.heartbeatUntil(
        "all asks to be served",
        () -> {
          app.allocate();
          return Why.asksOf(app).isEmpty();
        });
  }

  void masterIsServed(SimApp app) {
    cluster.heartbeatUntil("the master's container", () -> masterOf(app) != null);
  }
}
