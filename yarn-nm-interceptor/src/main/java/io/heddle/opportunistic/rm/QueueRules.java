package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.jspecify.annotations.Nullable;

/**
 * One application's limits and labels, read afresh for each call and judged by Hadoop's own code.
 */
final class QueueRules {
  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final RMApp application;
  private final DeviceGuard devices;
  private final Resource maximum;
  private final @Nullable QueueInfo queue;
  private final boolean labelsEnabled;
  private final Set<String> enforcedPartitions;
  private final Map<List<Object>, Boolean> verdicts = new HashMap<>();

  QueueRules(
      RMContext context,
      CapacityScheduler scheduler,
      RMApp application,
      DeviceGuard devices,
      boolean labelsEnabled,
      Set<String> enforcedPartitions) {
    this.context = context;
    this.scheduler = scheduler;
    this.application = application;
    this.devices = devices;
    this.maximum = scheduler.getMaximumResourceCapability(application.getQueue());
    this.queue = queueInfo(scheduler, application.getQueue());
    this.labelsEnabled = labelsEnabled;
    this.enforcedPartitions = enforcedPartitions;
  }

  /** Throws what a guaranteed ask of the same size and label would get. */
  void validate(Ask ask) throws InvalidResourceRequestException {
    devices.check(ask.key.size);
    ResourceRequest request = Conversions.toRequest(ask);
    if (ask.isAnywhere()) {
      if (ask.label == null) {
        request.setNodeLabelExpression(applicationLabel());
      }
      SchedulerUtils.enforcePartitionExclusivity(request, enforcedPartitions, applicationLabel());
    }
    SchedulerUtils.normalizeAndValidateRequest(
        request, maximum, application.getQueue(), context, queue, labelsEnabled);
  }

  /** Whether a container of this size, in this partition, is a right answer to an ask. */
  boolean allows(Size asked, Size granted, Site site) {
    return verdicts.computeIfAbsent(
        Arrays.asList(asked, granted, site.partition), unused -> judge(asked, granted, site));
  }

  private boolean judge(Size asked, Size granted, Site site) {
    return asked.fitsIn(Conversions.toSize(maximum))
        && devices.objectionTo(asked) == null
        && granted.equals(
            Conversions.toSize(
                scheduler.getNormalizedResource(Conversions.toResource(asked), maximum)))
        && (site.nonExclusive
            || (queue != null
                && SchedulerUtils.checkQueueLabelExpression(
                    queue.getAccessibleNodeLabels(), site.partition, context)));
  }

  /** The same rules as values, for the interceptor. */
  Rules toRules() {
    String partition = applicationLabel();
    if (partition == null && queue != null) {
      partition = queue.getDefaultNodeLabelExpression();
    }
    return new Rules(
        Conversions.toSize(scheduler.getMinimumResourceCapability()),
        Conversions.toSize(maximum),
        scheduler.getResourceCalculator() instanceof DefaultResourceCalculator,
        partition == null ? "" : partition.trim(),
        enforcedPartitions);
  }

  @Nullable LogAggregationContext logContext() {
    return application.getApplicationSubmissionContext().getLogAggregationContext();
  }

  private @Nullable String applicationLabel() {
    return application.getApplicationSubmissionContext().getNodeLabelExpression();
  }

  /** As much as validation reads. Hadoop's own description works out all the queue's statistics. */
  private static @Nullable QueueInfo queueInfo(CapacityScheduler scheduler, String name) {
    CSQueue queue = scheduler.getQueue(name);
    if (queue == null) {
      // The queue is gone. Hadoop's validation carries on without one too.
      return null;
    }
    QueueInfo info = Records.newRecord(QueueInfo.class);
    info.setQueueName(queue.getQueueName());
    info.setAccessibleNodeLabels(queue.getAccessibleNodeLabels());
    info.setDefaultNodeLabelExpression(queue.getDefaultNodeLabelExpression());
    return info;
  }
}
