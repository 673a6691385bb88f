package io.heddle.tools.bench.soak;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Refreshes the queues, flips the off switch, and reads the pages. */
final class Operator {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long NEVER = Long.MAX_VALUE;

  private final SimCluster cluster;
  private final Plan plan;
  private final Journal journal;
  private final URI web;
  private volatile long onSince;

  Operator(SimCluster cluster, Plan plan, Journal journal) {
    this.cluster = cluster;
    this.plan = plan;
    this.journal = journal;
    this.web = cluster.web();
    this.onSince = plan.heddle() ? 0 : NEVER;
  }

  /** Whether Heddle has placed every container since this time of the wall clock. */
  boolean hasBeenOnSince(long millis) {
    return onSince < millis;
  }

  /** One random refresh. Heddle is off for about a tenth of the time. */
  void refresh(Dice dice) throws IOException, YarnException {
    if (plan.heddle() && plan.has(Ingredient.SWITCHES) && dice.chance(isOn() ? 6 : 50)) {
      flip();
    } else if (plan.has(Ingredient.REFRESHES)) {
      cluster.refreshQueues(Settings.changing(plan, dice));
      journal.count("refreshes");
    }
  }

  /** Switches Heddle on, with nothing that slows a job's growth. */
  void openUp() throws IOException, YarnException {
    if (plan.heddle()) {
      cluster.refreshQueues(Map.of(Settings.SWITCH, "true", Settings.RAMP, "0"));
    }
  }

  void readPage(Dice dice) throws IOException {
    URI page = web.resolve("heddle/" + dice.anyOf("hosts", "waiting", "nodes", "health"));
    try (InputStream body = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      if (JSON.readTree(body).isEmpty()) {
        throw new IOException(page + " is empty");
      }
    }
    journal.count("pages read");
  }

  private boolean isOn() {
    return onSince != NEVER;
  }

  private void flip() throws IOException, YarnException {
    boolean on = !isOn();
    onSince = NEVER;
    cluster.refreshQueues(Map.of(Settings.SWITCH, String.valueOf(on)));
    onSince = on ? System.currentTimeMillis() : NEVER;
    journal.count("flips of the off switch");
  }
}
