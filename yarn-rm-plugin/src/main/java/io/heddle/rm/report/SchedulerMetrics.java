package io.heddle.rm.report;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsException;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.metrics2.lib.Interns;
import org.apache.hadoop.metrics2.lib.MetricsRegistry;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.metrics2.lib.MutableGaugeInt;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.apache.hadoop.metrics2.lib.MutableStat;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.jspecify.annotations.Nullable;

/** The scheduler's source in Hadoop's metrics system. Reading it takes no scheduler lock. */
@InterfaceAudience.Private
public final class SchedulerMetrics implements MetricsSource {

  private static final String NAME = "HeddleScheduler";

  /** Source names are per process, and a test may run several ResourceManagers in one. */
  private static final Set<String> NAMES_IN_USE = new HashSet<>();

  private final MetricsRegistry registry = new MetricsRegistry(NAME).setContext("yarn");
  private final Map<String, MutableCounterLong> counters = new ConcurrentHashMap<>();

  public final MutableCounterLong sameCallGrants =
      counter("SameCallGrants", "Containers placed and returned within one allocate call");
  public final MutableCounterLong lockTimeouts =
      counter("LockTimeouts", "Allocate calls that gave up waiting for the scheduler's lock");
  public final MutableCounterLong reservationsMade = counter("ReservationsMade", "Nodes reserved");
  public final MutableCounterLong reservationsMoved =
      counter(
          "ReservationsMoved", "Reservations moved to free room, or to where containers finish");
  public final MutableCounterLong reservationsDropped =
      counter("ReservationsDropped", "Reservations that were no longer wanted or possible");
  public final MutableCounterLong policyFailures =
      counter("PolicyFailures", "Lookups in which a policy threw");
  public final MutableCounterLong pluginFailures =
      counter("PluginFailures", "Calls in which a plugin threw");
  public final MutableCounterLong passFailures = counter("PassFailures", "Passes that threw");
  public final MutableCounterLong nodesChecked =
      counter("NodesChecked", "Checks of whether an ask may use a node");
  public final MutableGaugeInt reservedNodes =
      registry.newGauge("ReservedNodes", "Nodes that are reserved now", 0);

  private final MutableGaugeLong sinceLastPass =
      registry.newGauge(
          "SecondsSinceLastPass", "Time since the scheduler last looked for work", 0L);
  public final MutableCounterLong placements = counter("Placements", "Containers placed");
  private final MutableCounterLong nodeLocal =
      counter("PlacementsNodeLocal", "Containers placed on a wanted host");
  private final MutableCounterLong rackLocal =
      counter("PlacementsRackLocal", "Containers placed in a wanted rack");
  private final MutableCounterLong offSwitch =
      counter("PlacementsOffSwitch", "Containers placed on no wanted host or rack");
  private final MutableCounterLong reservationsFulfilled =
      counter("ReservationsFulfilled", "Reservations that became containers");
  public final MutableCounterLong passesCutShort =
      counter("PassesCutShort", "Passes that reached their limit of time or containers");
  private final MutableStat pass =
      registry.newStat("Pass", "scheduling passes, which hold the lock", "Ops", "Micros", true);
  private final MutableStat lockWait =
      registry.newStat("LockWait", "waits of allocate calls for the lock", "Ops", "Micros", true);

  private final Map<String, MutableCounterLong> byPolicy = new HashMap<>();
  private final List<Consumer<MetricsRecordBuilder>> marks = new CopyOnWriteArrayList<>();
  private final List<Consumer<MetricsCollector>> records = new CopyOnWriteArrayList<>();
  private volatile LongSupplier millisSincePass = () -> 0;
  private @Nullable String sourceName;

  /** Adds a counter. A feature declares its own. */
  public MutableCounterLong counter(String name, String description) {
    MutableCounterLong counter = registry.newCounter(name, description, 0L);
    counters.put(name, counter);
    return counter;
  }

  public MutableGaugeLong gauge(String name, String description) {
    return registry.newGauge(name, description, 0L);
  }

  /**
   * Adds a gauge of 1, called {@code prefix.name}, for each name that is given when metrics are
   * read.
   */
  public void gaugeForEach(String prefix, String description, Supplier<List<String>> names) {
    marks.add(
        record ->
            names
                .get()
                .forEach(
                    name ->
                        record.addGauge(Interns.info(prefix + "." + plain(name), description), 1)));
  }

  /**
   * Adds records with names and tags of their own, after the scheduler's. They may take no lock.
   */
  public void addRecords(Consumer<MetricsCollector> source) {
    records.add(source);
  }

  private static String plain(String name) {
    return name.replaceAll("[^\\w.-]", "_");
  }

  /** Each counter's value, by its name. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new TreeMap<>();
    counters.forEach((name, counter) -> counts.put(name, counter.value()));
    return counts;
  }

  public void placed(String policy, NodeType locality, boolean fromReservation) {
    placements.incr();
    byPolicy.computeIfAbsent(policy, this::policyCounter).incr();
    if (locality == NodeType.NODE_LOCAL) {
      nodeLocal.incr();
    } else if (locality == NodeType.RACK_LOCAL) {
      rackLocal.incr();
    } else {
      offSwitch.incr();
    }
    if (fromReservation) {
      reservationsFulfilled.incr();
    }
  }

  private MutableCounterLong policyCounter(String policy) {
    String name = "PlacementsByPolicy." + plain(policy);
    MutableCounterLong existing = counters.get(name);
    return existing != null ? existing : counter(name, "Containers placed by this policy");
  }

  /** The gauge must go on rising while the scheduler hangs, so it is worked out when it is read. */
  public void readTimeSincePassFrom(LongSupplier millis) {
    millisSincePass = millis;
  }

  public long secondsSinceLastPass() {
    return TimeUnit.MILLISECONDS.toSeconds(millisSincePass.getAsLong());
  }

  public void passEnded(long nanos, boolean cutShort) {
    pass.add(TimeUnit.NANOSECONDS.toMicros(nanos));
    if (cutShort) {
      passesCutShort.incr();
    }
  }

  /** The mean of the latest interval. Unlike a snapshot, this does not begin a new one. */
  public long recentPassMicros() {
    return Math.round(pass.lastStat().mean());
  }

  public void waitedForLock(long nanos) {
    lockWait.add(TimeUnit.NANOSECONDS.toMicros(nanos));
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    sinceLastPass.set(secondsSinceLastPass());
    MetricsRecordBuilder record = collector.addRecord(registry.info());
    registry.snapshot(record, all);
    marks.forEach(mark -> mark.accept(record));
    records.forEach(source -> source.accept(collector));
  }

  public void register() {
    String name = NAME;
    synchronized (NAMES_IN_USE) {
      for (int other = 1; !NAMES_IN_USE.add(name); other++) {
        name = NAME + "-" + other;
      }
    }
    sourceName = name;
    try {
      DefaultMetricsSystem.instance().register(name, "Heddle's placements and passes", this);
    } catch (MetricsException e) {
      SchedulerLog.LOG.warn("Heddle's scheduler metrics will not be published", e);
    }
  }

  public void unregister() {
    String name = sourceName;
    sourceName = null;
    if (name != null) {
      DefaultMetricsSystem.instance().unregisterSource(name);
      synchronized (NAMES_IN_USE) {
        NAMES_IN_USE.remove(name);
      }
    }
  }
}
