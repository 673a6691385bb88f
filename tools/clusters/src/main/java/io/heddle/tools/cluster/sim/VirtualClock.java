package io.heddle.tools.cluster.sim;

import io.heddle.rm.nodes.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** A scheduler's time, which starts at zero and moves only when told to. */
public final class VirtualClock implements Clock, org.apache.hadoop.yarn.util.Clock {
  /** In the year 3000, so that whatever Hadoop stamps with the real date is always long past. */
  private static final long FIRST_DATE = 32_503_680_000_000L;

  private final Map<ContainerId, Long> starts = new ConcurrentHashMap<>();
  private volatile long now;

  public void moveTo(long millis) {
    now = millis;
  }

  /** Has a container age from now on. Any other stays new. */
  public void started(ContainerId container) {
    starts.put(container, wallMillis());
  }

  public void ended(ContainerId container) {
    starts.remove(container);
  }

  @Override
  public long nanos() {
    return TimeUnit.MILLISECONDS.toNanos(now);
  }

  @Override
  public long wallMillis() {
    return FIRST_DATE + now;
  }

  @Override
  public long startOf(RMContainer container) {
    return starts.getOrDefault(container.getContainerId(), wallMillis());
  }

  @Override
  public long getTime() {
    return wallMillis();
  }
}
