package io.heddle.rm.feature.ramp;

import io.heddle.common.settings.Setting;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.SchedulerMetrics;
import io.heddle.rm.report.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Holds each queue and each user to a {@link Ramp}, or by default to {@link StockPace}. */
@InterfaceAudience.Private
public final class Ramps implements Feature {
  public static final Cause CAUSE = Cause.after(Cause.RESERVATION, "ramp", "Ramp");

  private static final Setting<Optional<Duration>> RAMP =
      Setting.duration(
              "ramp",
              "0",
              Duration.ZERO,
              Duration.ofHours(24),
              "Beyond its guarantee, a queue or user grows by a whole partition in this time. 0 sets no bound.")
          .orByDefault("stock");

  static final String KEY = SchedulerSettings.PREFIX + RAMP.key();
  public static final Schema SCHEMA = Schema.of(Collections.singletonList(RAMP));

  private final CapacityScheduler scheduler;
  private final boolean stockIsAsynchronous;
  private final StockPace stock;
  private final LimitsSource limits;
  private final Features features;
  private final MutableCounterLong refusals;

  /** By queue or by user in a queue, either of which may go away, and then by partition. */
  private final Map<Object, Map<String, Ramp>> ramps = new WeakHashMap<>();

  private long rampMillis;
  private boolean keepsStocksPace;

  /** Stock has no pace to keep to if it would be scheduling asynchronously. */
  public Ramps(
      CapacityScheduler scheduler,
      boolean stockIsAsynchronous,
      NodeTable nodes,
      LimitsSource limits,
      Features features,
      SchedulerMetrics metrics) {
    this.refusals = metrics.counter("RampRefusals", "Turns in which the ramp held an ask back");
    this.scheduler = scheduler;
    this.stockIsAsynchronous = stockIsAsynchronous;
    this.stock = new StockPace(nodes, limits);
    this.limits = limits;
    this.features = features;
  }

  @Override
  public void configure(SchedulerSettings settings) {
    rampMillis = settings.get(RAMP).orElse(Duration.ZERO).toMillis();
    keepsStocksPace = !settings.get(RAMP).isPresent() && !stockIsAsynchronous;
    stock.configure(scheduler.getConfiguration());
  }

  @Override
  public List<Cause> causes() {
    return Collections.singletonList(CAUSE);
  }

  @Override
  public @Nullable Wait objection(Ask ask, Pool pool, long now) {
    if (keepsStocksPace) {
      return isPaced(ask, pool) ? stock.check(ask, (Partition) pool, now) : null;
    }
    return check(
        ask,
        pool,
        now,
        (ramp, used, guarantee) -> ramp.holdsBack(used, now) ? Long.MAX_VALUE : now);
  }

  @Override
  public @Nullable Wait admit(Ask ask, Pool pool, long now) {
    Wait wait = takeTurn(ask, pool, now);
    if (wait != null) {
      refusals.incr();
    }
    return wait;
  }

  private @Nullable Wait takeTurn(Ask ask, Pool pool, long now) {
    if (keepsStocksPace) {
      if (isPaced(ask, pool)) {
        stock.advance(ask, (Partition) pool, now);
      }
      return objection(ask, pool, now);
    } else if (!(pool instanceof Partition)) {
      // The partition looks larger from there, which would make the ramp sink.
      return objection(ask, pool, now);
    }
    List<Ramp> asked = new ArrayList<>(2);
    Wait wait =
        check(
            ask,
            pool,
            now,
            (ramp, used, guarantee) -> {
              asked.add(ramp);
              return ramp.readyAt(used, guarantee, rampMillis, now);
            });
    if (wait != null) {
      asked.forEach(Ramp::waitsElsewhere);
    }
    return wait;
  }

  /** Room in a feature's own pool is that feature's to take back. */
  private boolean isPaced(Ask ask, Pool pool) {
    return pool instanceof Partition && !features.placesAtOnce(ask.app);
  }

  @Override
  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {
    if (keepsStocksPace && container != null) {
      stock.granted(app, node.home(), container);
    }
  }

  @Override
  public void afterHeartbeat(TrackedNode node) {
    stock.heard(node.home());
  }

  /** Asks a ramp when its owner may have another container. Amounts are shares of the partition. */
  private interface Question {
    long readyAt(Ramp ramp, double used, double guarantee);
  }

  private @Nullable Wait check(Ask ask, Pool pool, long now, Question question) {
    if (rampMillis == 0 || features.placesAtOnce(ask.app)) {
      return null;
    }
    Limits inHadoop = limits.inHadoop(pool.name());
    ToDoubleFunction<Resource> share =
        used -> Amounts.share(used, inHadoop.size(), ask.size().length);
    CSQueue queue = (CSQueue) ask.app.getQueue();
    long ready =
        question.readyAt(
            rampOf(queue, pool),
            share.applyAsDouble(inHadoop.used(queue)),
            queue.getQueueCapacities().getAbsoluteCapacity(pool.name()));
    UsersManager.User user = Limits.usersOf(ask.app).getUser(ask.user());
    if (user != null) {
      ready =
          Math.max(
              ready,
              question.readyAt(
                  rampOf(user, pool),
                  share.applyAsDouble(user.getUsed(pool.name())),
                  inHadoop.userShare(ask.app)));
    }
    return ready <= now ? null : Wait.until(ready, Wait.Kind.HELD_BACK, pool, this::reason);
  }

  private Reason reason() {
    return new Reason(
        CAUSE,
        "Beyond its guarantee a queue or user grows by one partition in "
            + Words.duration(rampMillis)
            + ".",
        Advice.set(KEY, 0));
  }

  private Ramp rampOf(Object owner, Pool pool) {
    return ramps
        .computeIfAbsent(owner, none -> new HashMap<>(2))
        .computeIfAbsent(pool.name(), none -> new Ramp());
  }
}
