package io.heddle.rm.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.common.settings.Setting;
import io.heddle.rm.config.ConfigWarning;
import io.heddle.rm.config.SchedulerConfig;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.NodeTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.hadoop.conf.ConfigRedactor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The scheduler's configuration in force. As in Hadoop, only administrators may see it. */
final class ConfigView {
  private static final int MOST_WARNINGS = 100;

  private final CapacityScheduler scheduler;
  private final Supplier<SchedulerConfig> config;
  private final NodeTable nodes;

  ConfigView(CapacityScheduler scheduler, Supplier<SchedulerConfig> config, NodeTable nodes) {
    this.nodes = nodes;
    this.scheduler = scheduler;
    this.config = config;
  }

  /** Says in words where the queues' keys are kept. */
  static String sourceOf(CapacityScheduler scheduler) {
    return scheduler.isConfigurationMutable()
        ? "configuration store"
        : YarnConfiguration.CS_CONFIGURATION_FILE;
  }

  /** The scheduler's keys and the misspelt ones, for {@code heddle check}. Secrets are left out. */
  ObjectNode keys(Call call) {
    if (!call.isAdmin()) {
      throw call.forbidden("the configuration, which is for yarn.admin.acl");
    }
    Configuration conf = scheduler.getConfiguration();
    Set<String> keys = new TreeSet<>();
    conf.forEach(entry -> keys.add(entry.getKey()));
    keys.removeIf(
        key ->
            !key.startsWith(CapacitySchedulerConfiguration.PREFIX)
                && !key.startsWith(SchedulerSettings.PREFIX));
    warnings().forEach(warning -> keys.add(warning.key));
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("source", sourceOf(scheduler));
    ArrayNode ofNodes = json.putArray("warningsOnNodes");
    unknownAttributes().forEach(warning -> put(ofNodes, warning));
    ObjectNode properties = json.putObject("properties");
    ConfigRedactor secrets = new ConfigRedactor(scheduler.getConfig());
    keys.forEach(key -> properties.put(key, secrets.redact(key, conf.get(key))));
    return json;
  }

  /** Adds the warnings, and the scheduler's own settings. */
  void putSummary(ObjectNode json) {
    List<ConfigWarning> warnings = warnings();
    json.put("moreWarnings", Math.max(0, warnings.size() - MOST_WARNINGS));
    ArrayNode list = json.putArray("warnings");
    warnings.stream().limit(MOST_WARNINGS).forEach(warning -> put(list, warning));
    ArrayNode settings = json.putArray("settings");
    for (Setting<?> setting : config.get().schema.settings) {
      String key = SchedulerSettings.PREFIX + setting.key();
      String value = scheduler.getConfiguration().getTrimmed(key, "");
      settings
          .addObject()
          .put("key", key)
          .put("value", value.isEmpty() ? setting.defaultText() : value)
          .put("isDefault", value.isEmpty())
          .put("description", setting.description());
    }
  }

  private List<ConfigWarning> warnings() {
    List<ConfigWarning> all = new ArrayList<>(unknownAttributes());
    all.addAll(config.get().warnings);
    return all;
  }

  private List<ConfigWarning> unknownAttributes() {
    return config.get().rules.warningsOnAttributes(nodes::hasNeverSeen);
  }

  private static void put(ArrayNode list, ConfigWarning warning) {
    list.addObject()
        .put("key", warning.key)
        .put("problem", warning.problem)
        .put("consequence", warning.consequence)
        .put("fix", warning.fix);
  }
}
