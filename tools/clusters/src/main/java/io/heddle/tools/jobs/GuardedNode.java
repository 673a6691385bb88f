package io.heddle.tools.jobs;

import io.heddle.opportunistic.nm.OpportunisticListener;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.Processes;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * A real NodeManager of 256 MB with nothing of Heddle's but the listener. A master and an idle
 * owner hold all of it. The owner can grow until it and a borrowed container together outgrow the
 * node.
 */
public final class GuardedNode implements AutoCloseable {
  private static final String LENDING = "heddle.scheduler.lending.";
  private static final Pattern OWN_MEMORY = Pattern.compile("RssAnon:\\s*(\\d+)");
  private static final int NODE_MB = 256;
  private static final int SMALL_MB = 32;
  private static final int BORROWER_MB = 128;
  private static final int BORROWER_USES_MB = 96;
  private static final int OWNER_USES_MB = 184;

  /** Holds memory in one process, once it has written its id to a file: dd waits at a full pipe. */
  private static final String HOLD =
      "(echo \\$BASHPID >%1$s.new; mv %1$s.new %1$s; exec dd if=/dev/zero bs=%2$dM count=1) | sleep 900";

  /** A borrowed container that holds its memory. */
  public record Borrowed(ContainerId id, long pid) {}

  public final LocalCluster cluster;
  private final RemoteMaster master;
  private final List<Container> granted = new ArrayList<>();
  private final Map<ContainerId, Integer> exits = new HashMap<>();
  private final Path growth;
  private int asks;

  public GuardedNode() {
    cluster =
        listenerAlone()
            .recoverable()
            .set(YarnConfiguration.NM_PMEM_MB, NODE_MB)
            .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250)
            .set(CapacitySchedulerConfiguration.PREFIX + "root.default.user-limit-factor", 2)
            .set(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, SMALL_MB)
            .set(LENDING + "enabled", true)
            // So that a host with little free memory lends too.
            .set(LENDING + "margin", 0.05)
            .set(LENDING + "window", "500ms")
            .set(LENDING + "memory-ratio", 2)
            .set(LENDING + "watch-cpu", false)
            .start();
    growth = cluster.folder().resolve("grow");
    try {
      master =
          RemoteMaster.start(
              cluster,
              submission -> {
                submission.setResource(Resource.newInstance(SMALL_MB, 1));
                submission.setApplicationTags(Set.of("heddle.use-lent-room=true"));
              });
      master.launch(
          obtain(NODE_MB - SMALL_MB),
          "while :; do until rm %s 2>/dev/null; do sleep 0.1; done; %s & done"
              .formatted(growth, HOLD.formatted(growth + ".pid", OWNER_USES_MB)));
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** HeddleScheduler and one NodeManager with the listener, and no proxy or queue. */
  public static LocalCluster.Builder listenerAlone() {
    return LocalCluster.builder()
        .stock()
        .nodes(1)
        .setAll(Scheme.HEDDLE.settings())
        .set(
            YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS,
            OpportunisticListener.class.getName())
        .set(YarnConfiguration.NM_VMEM_CHECK_ENABLED, false)
        .set(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1);
  }

  public Daemon node() {
    return cluster.nodes().get(0);
  }

  /** Starts a container in lent room that ignores SIGTERM and uses most of its size. */
  public Borrowed borrow() {
    Container container = obtain(BORROWER_MB);
    Path pidFile = cluster.folder().resolve(container.getId() + ".pid");
    master.launch(container, "trap '' TERM; " + HOLD.formatted(pidFile, BORROWER_USES_MB));
    long pid = awaitPid(pidFile);
    cluster.await("the borrower's memory", () -> usedMb(pid) >= BORROWER_USES_MB);
    return new Borrowed(container.getId(), pid);
  }

  /** Waits until the ResourceManager shows a borrower's true peak. */
  public void awaitMeasured() {
    cluster.await(
        "a peak of " + BORROWER_USES_MB + " MB to be shown",
        () ->
            cluster.rm().get("heddle/usage").findValues("peakMb").stream()
                .anyMatch(peak -> Math.abs(peak.asInt() - BORROWER_USES_MB) < 20));
  }

  /** Starts a container in lent room that uses next to nothing. */
  public ContainerId borrowAndIdle() {
    Container container = obtain(SMALL_MB);
    master.launch(container, "sleep 900");
    return container.getId();
  }

  /**
   * Has the owner grow, and shrink again once the borrower is gone. Returns the milliseconds from
   * when their sum passed the node's size until then.
   */
  public long rise(Borrowed borrower) {
    Path pidFile = Path.of(growth + ".pid");
    return ClusterException.attempt(
        "watch the rise",
        () -> {
          Files.deleteIfExists(pidFile);
          Files.createFile(growth);
          long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
          long owner = 0;
          long underAt = System.nanoTime();
          while (Files.exists(Path.of("/proc/" + borrower.pid() + "/exe"))) {
            if (System.nanoTime() > deadline) {
              throw new ClusterException(borrower.id() + " was not taken back");
            }
            owner = owner == 0 && Files.exists(pidFile) ? awaitPid(pidFile) : owner;
            if (usedMb(owner) + BORROWER_USES_MB <= NODE_MB) {
              underAt = System.nanoTime();
            }
            Thread.sleep(2);
          }
          long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - underAt);
          awaitPid(pidFile);
          Processes.kill(pidFile);
          return millis;
        });
  }

  /** The exit status of each container that the master has been told has ended. */
  public Map<ContainerId, Integer> exits() {
    call();
    return exits;
  }

  private Container obtain(int mb) {
    call(SimApp.ask(++asks, Resource.newInstance(mb, 1), 1));
    cluster.await(
        "a container of " + mb + " MB",
        () -> {
          call();
          return !granted.isEmpty();
        });
    return granted.remove(0);
  }

  private void call(ResourceRequest... wanted) {
    AllocateResponse reply = master.send(Master.request(wanted));
    granted.addAll(reply.getAllocatedContainers());
    reply
        .getCompletedContainersStatuses()
        .forEach(end -> exits.put(end.getContainerId(), end.getExitStatus()));
  }

  private static long awaitPid(Path file) {
    Await.until(file.toString(), () -> Files.exists(file));
    return Long.parseLong(
        ClusterException.attempt("read " + file, () -> Files.readString(file)).strip());
  }

  private static long usedMb(long pid) throws IOException {
    Path status = Path.of("/proc/" + pid + "/status");
    Matcher memory = OWN_MEMORY.matcher(Files.exists(status) ? Files.readString(status) : "");
    return memory.find() ? Long.parseLong(memory.group(1)) / 1024 : 0;
  }

  @Override
  public void close() {
    cluster.close();
  }
}
