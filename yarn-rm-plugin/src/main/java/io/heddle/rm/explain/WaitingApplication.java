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
  public final ApplicationId id;
  public final String name;
  public final String user;
  public final String queue;

  /** That of its oldest ask. */
  public final long ageMillis;

  public final long containers;

  /** That of its first ask; {@link Cause#NEXT_PASS} if it has none. */
  public final Cause cause;

  /** The most urgent first. Empty if nothing waits. */
  public final List<WaitingAsk> asks;

  WaitingApplication(FiCaSchedulerApp app, @Nullable RMApp submitted, List<WaitingAsk> asks) {
    this.id = app.getApplicationId();
    this.name = submitted == null ? "" : submitted.getName();
    this.user = app.getUser();
    this.queue = ((CSQueue) app.getQueue()).getQueuePath();
    this.ageMillis = asks.stream().mapToLong(ask -> ask.ageMillis).max().orElse(0);
    this.containers = asks.stream().mapToLong(ask -> ask.count).sum();
    this.cause = asks.isEmpty() ? Cause.NEXT_PASS : asks.get(0).cause;
    this.asks = Collections.unmodifiableList(asks);
  }
}
