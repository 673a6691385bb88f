package io.heddle.tools.replay;

import io.heddle.tools.workload.Size;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * One of a site's queues, as its ResourceManager has worked it out.
 *
 * @param template how the keys of the template that made it begin, if one did
 * @param guarantee on the site's nodes, in the resource types that the scheduler counts
 * @param maximum likewise
 */
public record SiteQueue(
    String path,
    @Nullable SiteQueue parent,
    @Nullable String template,
    Size guarantee,
    Size maximum) {

  /** Returns the key that sets something for this queue, among these settings. */
  public String keyOf(String setting, Map<String, String> settings) {
    String own = CapacitySchedulerConfiguration.PREFIX + path + "." + setting;
    return template == null || settings.containsKey(own) ? own : template + setting;
  }
}
