package io.heddle.rm.explain;

import io.heddle.rm.placement.Cause;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** An application and what it waits for. */
@InterfaceAudience.Private
public final class WaitingApplication {
  private static final long ONE_CALL_MILLIS = 500;

  public final ApplicationId id;
  public final String name;
  public final String user;
  public final String queue;

  /** This and the next two are those of its oldest ask. */
  public final long ageMillis;

  public final Cause cause;
  public final String explanation;

  public final long containers;

  /** The most urgent first. Empty if nothing waits. */
  public final List<WaitingAsk> asks;

  /** By the wall clock. */
  public final long takenAtMillis;

  WaitingApplication(
      long takenAtMillis, FiCaSchedulerApp app, @Nullable RMApp submitted, List<WaitingAsk> asks) {
    this.takenAtMillis = takenAtMillis;
    this.id = app.getApplicationId();
    this.name = submitted == null ? "" : submitted.getName();
    this.user = app.getUser();
    this.queue = ((CSQueue) app.getQueue()).getQueuePath();
    // Of those that were made in one call, the most urgent.
    WaitingAsk oldest = null;
    for (WaitingAsk ask : asks) {
      oldest = oldest == null || ask.ageMillis > oldest.ageMillis + ONE_CALL_MILLIS ? ask : oldest;
    }
    this.ageMillis = oldest == null ? 0 : oldest.ageMillis;
    this.explanation = oldest == null ? "" : oldest.explanation;
    this.containers = asks.stream().mapToLong(ask -> ask.count).sum();
    this.cause = oldest == null ? Cause.NEXT_PASS : oldest.cause;
    this.asks = Collections.unmodifiableList(asks);
  }
}
