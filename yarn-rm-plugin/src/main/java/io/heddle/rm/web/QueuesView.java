package io.heddle.rm.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.rm.config.PluginDefinition;
import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.SchedulerConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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
    queues.stream().filter(call::mayView).forEach(queue -> put(list.addObject(), queue, config));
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

  private static void put(ObjectNode json, CSQueue queue, SchedulerConfig config) {
    String path = queue.getQueuePath();
    boolean leaf = queue.getChildQueues() == null;
    json.put("path", path)
        .put("leaf", leaf)
        .put("state", queue.getState().name())
        .put("applications", queue.getNumApplications())
        .put("used", queue.getAbsoluteUsedCapacity())
        .put("guaranteed", queue.getAbsoluteCapacity())
        .put("maximum", queue.getAbsoluteMaximumCapacity());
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

  /** The key is null where nothing is chosen, and the scheduler spreads by itself. */
  private static void putPolicy(ObjectNode json, String path, SchedulerConfig config) {

    String name = config.choices.of(path);
    PolicyDefinition policy =
        config.policies.stream()
            .filter(one -> one.name().equals(name))
            .findAny()
            .orElseGet(PolicyDefinition::defaultSpread);
    json.put("name", policy.name())
        .put("class", policy.className())
        .put("key", name.isEmpty() ? null : config.choices.keyOf(path));
  }
}
