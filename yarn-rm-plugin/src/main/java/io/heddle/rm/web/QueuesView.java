package io.heddle.rm.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.common.settings.Setting;
import io.heddle.rm.config.PluginDefinition;
import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.config.SchedulerConfig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Each queue's policy, rules and plugins in force, and the keys that they come from. */
final class QueuesView {
  private final CapacityScheduler scheduler;
  private final Supplier<SchedulerConfig> inForce;

  QueuesView(CapacityScheduler scheduler, Supplier<SchedulerConfig> inForce) {
    this.scheduler = scheduler;
    this.inForce = inForce;
  }

  /** Lists the queues that the caller may submit to or administer, each before its children. */
  ObjectNode all(Call call) {
    List<CSQueue> queues = new ArrayList<>();
    collect(scheduler.getRootQueue(), queues);
    SchedulerConfig config = inForce.get();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("source", ConfigView.sourceOf(scheduler));
    ArrayNode list = json.putArray("queues");
    Set<String> labels =
        new TreeSet<>(scheduler.getRMContext().getNodeLabelManager().getClusterNodeLabelNames());
    queues.stream()
        .filter(call::mayView)
        .forEach(queue -> put(list.addObject(), queue, labels, call.isAdmin(), config));
    return json.put("hidden", queues.size() - list.size());
  }

  private static void collect(CSQueue queue, List<CSQueue> into) {
    into.add(queue);
    List<CSQueue> children = queue.getChildQueues();
    if (children != null) {
      children.stream()
          .sorted(Comparator.comparing(CSQueue::getQueuePath))
          .forEach(child -> collect(child, into));
    }
  }

  private void put(
      ObjectNode json, CSQueue queue, Set<String> labels, boolean admin, SchedulerConfig config) {
    String path = queue.getQueuePath();
    boolean leaf = queue.getChildQueues() == null;
    json.put("path", path)
        .put("leaf", leaf)
        .put("state", queue.getState().name())
        .put("applications", queue.getNumApplications());
    putShares(json, queue, "", admin);
    ArrayNode partitions = json.putArray("partitions");
    for (String label : labels) {
      if (queue.getQueueCapacities().getAbsoluteMaximumCapacity(label) > 0
          || queue.getQueueResourceUsage().getUsed(label).getMemorySize() > 0) {
        putShares(partitions.addObject().put("name", label), queue, label, admin);
      }
    }
    if (leaf) {
      putPolicy(json.putObject("policy"), path, config);
    }
    ArrayNode rules = json.putArray("rules");
    config
        .rules
        .inForce(path)
        .forEach(
            (rule, property) ->
                rules
                    .addObject()
                    .put("name", rule)
                    .put("value", property.getValue())
                    .put("key", property.getKey()));
    for (PluginDefinition plugin : config.settings.plugins) {
      if (plugin.appliesTo(path)) {
        rules
            .addObject()
            .put("name", "plugin")
            .put("value", plugin.name())
            .put("key", PluginDefinition.PREFIX + plugin.name() + ".class");
      }
    }
  }

  /**
   * For others than administrators, use leaves out what is reserved: it could be one ask's size.
   */
  private static void putShares(ObjectNode json, CSQueue queue, String partition, boolean admin) {
    float used = queue.getQueueCapacities().getAbsoluteUsedCapacity(partition);
    long usedMb = queue.getQueueResourceUsage().getUsed(partition).getMemorySize();
    float reserved =
        used
            * (float) queue.getQueueResourceUsage().getReserved(partition).getMemorySize()
            / (float) Math.max(1, usedMb);
    json.put("used", admin ? used : used - reserved)
        .put("reserved", reserved)
        .put("guaranteed", queue.getQueueCapacities().getAbsoluteCapacity(partition))
        .put("maximum", queue.getQueueCapacities().getAbsoluteMaximumCapacity(partition));
    if (!admin) {
      json.remove("reserved");
    }
  }

  /** The key is null where nothing is chosen, and the scheduler spreads by itself. */
  private void putPolicy(ObjectNode json, String path, SchedulerConfig config) {

    String name = config.choices.of(path);
    PolicyDefinition policy = config.policyOf(path);
    json.put("name", policy.name())
        .put("class", policy.className())
        .put("key", name.isEmpty() ? null : config.choices.keyOf(path));
    ObjectNode settings = json.putObject("settings");
    if (!config.choices.isDefinedByClass(path)) {
      // These settings are rules, and are shown among the others.
      return;
    }
    for (List<Setting<?>> group :
        Arrays.asList(
            policy.isPack() ? PolicySettings.PACK : PolicySettings.SPREAD,
            PolicySettings.LOAD_GUARD)) {
      for (Setting<?> setting : group) {
        String value =
            scheduler
                .getConfiguration()
                .getTrimmed(PolicySettings.PREFIX + name + "." + setting.key(), "");
        if (!value.isEmpty()) {
          settings.put(setting.key(), value);
        }
      }
    }
  }
}
