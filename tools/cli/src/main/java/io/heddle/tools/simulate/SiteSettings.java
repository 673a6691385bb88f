package io.heddle.tools.simulate;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.CS_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.YARN_SITE_CONFIGURATION_FILE;

import io.heddle.tools.workload.BadInputException;
import java.net.MalformedURLException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Reads what decides placement from an operator's files, and no address, store or credential. */
final class SiteSettings {
  private static final Pattern TAKEN =
      Pattern.compile(
          "(yarn\\.scheduler\\.(capacity\\.|m(in|ax)imum-allocation-)|heddle\\.scheduler\\.).*"
              + "|yarn\\.resourcemanager\\.scheduler\\.class");

  static final String ASYNCHRONOUS = ".*\\.schedule-asynchronously\\..*";
  static final String TURNING_AWAY =
      ".*(application-lifetime|\\.maximum-applications|\\.global-queue-max-application)";

  /** These act on the real clock, or turn away applications that did run. */
  private static final Pattern LEFT_OUT = Pattern.compile(ASYNCHRONOUS + "|" + TURNING_AWAY);

  private static final Pattern BY_GROUP = Pattern.compile("(^|,)\\s*g:|ary_?[gG]roup|\"group\"");

  private SiteSettings() {}

  static List<Path> filesIn(Path folder) {
    return List.of(
        folder.resolve(YARN_SITE_CONFIGURATION_FILE), folder.resolve(CS_CONFIGURATION_FILE));
  }

  static Map<String, String> read(Path folder, List<String> notes) throws BadInputException {
    if (!Files.isRegularFile(folder.resolve(CS_CONFIGURATION_FILE))) {
      throw new BadInputException(folder, "this is no folder with a " + CS_CONFIGURATION_FILE);
    }
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    Map<String, String> settings = new TreeMap<>();
    Map<String, String> all = new TreeMap<>();
    // Hadoop's default, which the simulated cluster would lift.
    settings.put(
        CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT,
        "" + CapacitySchedulerConfiguration.DEFAULT_MAXIMUM_APPLICATIONMASTERS_RESOURCE_PERCENT);
    for (Path file : filesIn(folder).stream().filter(Files::exists).toList()) {
      try {
        conf.addResource(file.toUri().toURL());
        for (Map.Entry<String, String> entry : conf) {
          String key = entry.getKey();
          all.put(key, entry.getValue().strip());
          if (TAKEN.matcher(key).matches() && !LEFT_OUT.matcher(key).matches()) {
            settings.put(key, conf.getTrimmed(key));
          }
        }
      } catch (MalformedURLException | RuntimeException e) {
        throw new BadInputException(
            file, "cannot be read: " + ExceptionUtils.getRootCause(e).getMessage());
      }
    }
    // A replay knows nobody's groups, so the history's own queues must stand.
    if (settings.entrySet().stream().anyMatch(SiteSettings::mapsByGroup)) {
      settings.remove(CapacitySchedulerConfiguration.ENABLE_QUEUE_MAPPING_OVERRIDE);
      notes.add(
          "queue mappings by group are not modelled, so each job stays in its history's queue");
    }
    Unmodelled.note(all, notes);
    return settings;
  }

  private static boolean mapsByGroup(Map.Entry<String, String> setting) {
    return setting.getKey().matches(".*\\.(queue-mappings|mapping-rule-json(-file)?)")
        && (setting.getKey().endsWith("-file") || BY_GROUP.matcher(setting.getValue()).find());
  }
}
