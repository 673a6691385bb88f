package io.heddle.tools.bench.faults;

import io.heddle.opportunistic.nm.OpportunisticListener;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.GatedJob;
import io.heddle.tools.cluster.local.GatedJob.Failure;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.Service;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.cli.SchedConfCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Causes the faults that are everyday operations, beside a service. They need a cluster of their
 * own: one ResourceManager with a leveldb configuration store and preemption, and nodes with GPUs.
 */
final class Hazards {
  private static final int NODES = 3;
  private static final String GPU = ResourceInformation.GPU_URI;
  private static final String ROOT = CapacitySchedulerConfiguration.PREFIX + "root.";
  private static final String POLICY =
      CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME;

  private final LocalCluster cluster;

  Hazards(LocalCluster cluster) {
    this.cluster = cluster;
  }

  static LocalCluster.Builder cluster(Path folder) {
    return LocalCluster.builder()
        .stock()
        .nodes(NODES)
        .recoverable()
        .setAll(Scheme.HEDDLE.settings())
        .setAll(Scheme.INTERCEPTOR.settings())
        .set(
            YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS,
            OpportunisticListener.class.getName())
        .set(OpportunisticSettings.PLACE_IN_RESOURCEMANAGER.key(), true)
        .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 500)
        .set(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 2000)
        .set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, "leveldb")
        .set(YarnConfiguration.RM_SCHEDCONF_STORE_PATH, folder.resolve("store"))
        .set(YarnConfiguration.RESOURCE_TYPES, GPU)
        .set(YarnConfiguration.NM_RESOURCES_PREFIX + GPU, 1)
        .set(
            CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS,
            DominantResourceCalculator.class.getName())
        .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
        .set(CapacitySchedulerConfiguration.PREEMPTION_MONITORING_INTERVAL, 250)
        .set(CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL, 500)
        .set(CapacitySchedulerConfiguration.PREEMPTION_NATURAL_TERMINATION_FACTOR, 1)
        .set(CapacitySchedulerConfiguration.TOTAL_PREEMPTION_PER_ROUND, 1)
        // Only Hadoop's own choice of victims falls on opportunistic containers.
        .set("heddle.scheduler.steer-preemption", false)
        .set(ROOT + "queues", "default,batch,urgent")
        .set(ROOT + "default.capacity", 30)
        .set(ROOT + "batch.capacity", 10)
        .set(ROOT + "batch.user-limit-factor", 10)
        .set(ROOT + "urgent.capacity", 60)
        .set(ROOT + "urgent.user-limit-factor", 10);
  }

  /** Causes a fault, and throws if it harms the job that it is aimed at. */
  void cause(Fault fault, Service bystander) throws Exception {
    bystander.awaitAgreement();
    switch (fault) {
      case RELEASE -> release();
      case FULL_NODE -> restartFullNode();
      case PREEMPTION -> preempt();
      case DEVICES -> contendForDevices();
      case STORE -> rollBackAndForth(bystander);
      default -> throw new IllegalArgumentException(fault + " needs the HA pair");
    }
  }

  private void release() {
    try (GatedJob job = start("batch")) {
      job.ask(Master.ask(1, 128, 12));
      job.awaitGranted(12);
      job.awaitStarted(6);
      for (Container container : job.granted().stream().filter(job::hasStarted).limit(6).toList()) {
        job.release(List.of(container));
        job.callUntil("its end", () -> !job.live().contains(container));
      }
      finishUnharmed(job);
    }
  }

  private void restartFullNode() {
    try (GatedJob job = start("batch")) {
      // Each node has 8 vcores. The service's containers and the two AMs take one each.
      int running = 8 * NODES - Service.SERVERS - Service.TASKS - 2;
      int queued = NODES * YarnConfiguration.DEFAULT_NM_CONTAINER_QUEUING_MIN_QUEUE_LENGTH;
      job.ask(Master.ask(1, 128, running + queued));
      job.awaitGranted(running + queued);
      job.awaitStarted(running);
      job.master().node().restart();
      cluster.awaitReady();
      finishUnharmed(job);
    }
  }

  /**
   * Preemption takes the least urgent containers first, here the opportunistic ones. Their job has
   * not opted in to the proxy, so the processor places them.
   */
  private void preempt() {
    Resource halfANode = Resource.newInstance(2048, 1);
    try (GatedJob batch = start("batch", LocalApp::optOut);
        GatedJob urgent = start("urgent")) {
      batch.ask(SimApp.ask(1, halfANode, NODES));
      batch.awaitStarted(NODES);
      batch.ask(Master.ask(2, 128, 2));
      batch.awaitStarted(NODES + 2);
      urgent.ask(SimApp.ask(1, halfANode, NODES));
      urgent.callUntil(
          "preemption",
          () -> {
            batch.ask();
            return urgent.started() > 0;
          });
      urgent.ask(SimApp.ask(1, halfANode, 0));
      batch.finish(NODES + 2);
      finishUnharmed(urgent);
      List<Failure> victims = batch.failures();
      if (victims.stream().anyMatch(end -> end.exitStatus() != ContainerExitStatus.PREEMPTED)
          || victims.stream().map(Failure::id).noneMatch(Placement::isMinted)) {
        throw new ClusterException("Expected preempted opportunistic containers, not " + victims);
      }
    }
  }

  /**
   * The opportunistic ask comes first. If it got the GPUs, the scheduler would grant them twice.
   */
  private void contendForDevices() {
    ResourceUtils.resetResourceTypes(cluster.conf());
    try (GatedJob job = start("urgent")) {
      Resource withGpu = Resource.newInstance(128, 1, Map.of(GPU, 1L));
      ResourceRequest opportunistic = Master.ask(1, 128, NODES);
      opportunistic.setCapability(withGpu);
      expectRefusal(job, opportunistic);
      job.ask(SimApp.ask(2, withGpu, NODES));
      job.awaitStarted(NODES);
      finishUnharmed(job);
    } finally {
      ResourceUtils.resetResourceTypes(new YarnConfiguration());
    }
  }

  private static void expectRefusal(GatedJob job, ResourceRequest ask) {
    try {
      job.ask(ask);
    } catch (ClusterException e) {
      if (ExceptionUtils.getStackTrace(e).contains("cannot hold " + GPU)) {
        return;
      }
      throw e;
    }
    throw new ClusterException("An opportunistic ask for GPUs was accepted");
  }

  /** The steps of docs/install.md. */
  private void rollBackAndForth(Service bystander) throws Exception {
    store("%1$s.names=pack,%1$s.pack.class=io.heddle.rm.policy.PackPolicy,%1$s=pack", true);
    store("%1$s.names=,%1$s.pack.class=,%1$s=", false);
    Map<String, String> stock =
        Map.of(
            YarnConfiguration.RM_SCHEDULER,
            YarnConfiguration.DEFAULT_RM_SCHEDULER,
            YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
            " ");
    cluster
        .rm()
        .set(stock)
        .useJars(Files.createTempDirectory(cluster.folder(), "no-jars"))
        .restart();
    cluster.awaitReady();
    bystander.awaitAgreement();
    cluster.rm().unset(stock.keySet().toArray(String[]::new));
    cluster.rm().useJars(Installation.lib()).restart();
    cluster.awaitReady();
  }

  private void store(String settings, boolean namesPolicy) throws Exception {
    String[] arguments = {"-global", settings.formatted(POLICY)};
    int exit = ToolRunner.run(cluster.conf(), new SchedConfCLI(), arguments);
    String stored = cluster.rm().get("ws/v1/cluster/scheduler-conf").toString();
    if (exit != 0 || stored.contains("io.heddle.rm.policy") != namesPolicy) {
      throw new ClusterException("The store did not take " + arguments[1] + ": " + stored);
    }
  }

  private GatedJob start(String queue) {
    return start(queue, submission -> {});
  }

  private GatedJob start(String queue, Consumer<ApplicationSubmissionContext> customise) {
    return new GatedJob(
        RemoteMaster.start(cluster, customise.andThen(submission -> submission.setQueue(queue))));
  }

  private static void finishUnharmed(GatedJob job) {
    job.finish(job.granted().size());
    if (!job.failures().isEmpty()) {
      throw new ClusterException("Containers failed: " + job.failures());
    }
  }
}
