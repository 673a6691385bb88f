package io.heddle.workbench.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.CORE_SITE_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.CS_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RESOURCE_TYPES_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.YARN_SITE_CONFIGURATION_FILE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;

/** A folder of Hadoop's configuration files, layered as the daemons layer them. */
final class ConfFolder {
  private final XmlFiles files;
  private final Consumer<Finding> findings;
  private final Configuration defaults = new Configuration(/* loadDefaults= */ false);
  private final List<Property> properties = new ArrayList<>();
  private final Keys site;

  ConfFolder(Path folder, Consumer<Finding> findings) throws BrokenFileException {
    if (!Files.isDirectory(folder)) {
      throw new BrokenFileException(
          folder.toString(),
          Files.exists(folder)
              ? "not a folder; name the folder of yarn-site.xml"
              : "no such folder");
    }
    this.files = new XmlFiles(folder, findings);
    this.findings = findings;
    defaults.addResource("core-default.xml");
    defaults.addResource("yarn-default.xml");
    readIfPresent(CORE_SITE_CONFIGURATION_FILE);
    readIfPresent(RESOURCE_TYPES_CONFIGURATION_FILE);
    properties.addAll(files.read(YARN_SITE_CONFIGURATION_FILE));
    this.site = new Keys(defaults, properties, YARN_SITE_CONFIGURATION_FILE, findings);
  }

  /** Returns what the daemons see, apart from the scheduler. */
  Keys site() {
    return site;
  }

  /** Reads capacity-scheduler.xml over the rest, for what the Capacity Scheduler sees. */
  Keys withCapacityFile() throws BrokenFileException {
    List<Property> all = new ArrayList<>(properties);
    all.addAll(files.read(CS_CONFIGURATION_FILE));
    return new Keys(defaults, all, CS_CONFIGURATION_FILE, findings);
  }

  boolean hasCapacityFile() {
    return files.exists(CS_CONFIGURATION_FILE);
  }

  private void readIfPresent(String name) throws BrokenFileException {
    if (files.exists(name)) {
      properties.addAll(files.read(name));
    }
  }
}
