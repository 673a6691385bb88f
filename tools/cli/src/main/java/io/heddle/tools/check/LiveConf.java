package io.heddle.tools.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.rm.HeddleScheduler;
import io.heddle.tools.remote.RmClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The configuration that the active ResourceManager has in force, read from its web server. */
final class LiveConf implements ConfSource {
  private final Consumer<Finding> findings;
  private final List<Property> ofSite = new ArrayList<>();
  private final List<Property> ofScheduler = new ArrayList<>();
  private final Keys site;

  LiveConf(RmClient rm, Consumer<Finding> findings) {
    this.findings = findings;
    for (JsonNode property : rm.active().get("conf").path("properties")) {
      String file = property.path("resource").asText().replaceFirst(".*/", "");
      if (!file.endsWith("-default.xml")) {
        String place = file.endsWith(".xml") ? file : "ResourceManager";
        ofSite.add(property(property.path("key").asText(), property.path("value"), place));
      }
    }
    Keys atStart = keys(ofSite);
    if (atStart.trimmed(YarnConfiguration.RM_SCHEDULER).equals(HeddleScheduler.class.getName())) {
      JsonNode inForce = rm.get("heddle/configuration");
      String place = inForce.path("source").asText();
      inForce
          .path("warningsOnNodes")
          .forEach(
              one ->
                  findings.accept(
                      new Finding(
                          Finding.Severity.WARNING,
                          place,
                          one.path("key").asText(),
                          one.path("problem").asText(),
                          one.path("consequence").asText(),
                          one.path("fix").asText())));
      inForce
          .path("properties")
          .fields()
          .forEachRemaining(
              field -> ofScheduler.add(property(field.getKey(), field.getValue(), place)));
      // A refresh reads these again, and Hadoop goes on showing the values of its start.
      ofSite.removeIf(
          property ->
              property.key().startsWith(HeddleKeys.SCHEDULER)
                  || property.key().startsWith(CapacitySchedulerConfiguration.PREFIX));
    } else if (SchedulerRules.hasStore(atStart)) {
      for (JsonNode property : rm.get("ws/v1/cluster/scheduler-conf").findParents("name")) {
        ofScheduler.add(
            property(
                property.path("name").asText(), property.path("value"), "configuration store"));
      }
    }
    site = keys(ofSite);
  }

  @Override
  public Keys site() {
    return site;
  }

  @Override
  public boolean hasSchedulerKeys() {
    return !ofScheduler.isEmpty();
  }

  @Override
  public Keys withSchedulerKeys() {
    List<Property> all = new ArrayList<>(ofSite);
    all.addAll(ofScheduler);
    return keys(all);
  }

  @Override
  public boolean isLive() {
    return true;
  }

  private Keys keys(List<Property> properties) {
    return new Keys(properties, key -> "ResourceManager", findings);
  }

  private static Property property(String key, JsonNode value, String place) {
    return new Property(key, value.asText("").isEmpty() ? null : value.asText(), false, place);
  }
}
