package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.CORE_SITE_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.CS_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RESOURCE_TYPES_CONFIGURATION_FILE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.YARN_SITE_CONFIGURATION_FILE;

import io.heddle.tools.cluster.SiteFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A folder of Hadoop's configuration files, layered as the daemons layer them. */
final class ConfFolder implements ConfSource {
  private final XmlFiles files;
  private final Consumer<Finding> findings;

  private final List<Property> properties = new ArrayList<>();
  private final Keys site;

  ConfFolder(Path folder, Consumer<Finding> findings) throws BrokenFileException {
    this(folder, Map.of(), findings);
  }

  /** Reads a folder as it would be if the files named had this content. */
  ConfFolder(Path folder, Map<String, byte[]> replaced, Consumer<Finding> findings)
      throws BrokenFileException {
    if (!Files.isDirectory(folder)) {
      throw new BrokenFileException(
          folder.toString(),
          Files.exists(folder)
              ? "not a folder; name the folder of yarn-site.xml"
              : "no such folder");
    }
    this.files = new XmlFiles(folder, replaced, findings);
    this.findings = findings;

    readIfPresent(CORE_SITE_CONFIGURATION_FILE);
    readIfPresent(RESOURCE_TYPES_CONFIGURATION_FILE);
    properties.addAll(files.read(YARN_SITE_CONFIGURATION_FILE));
    this.site = new Keys(properties, ConfFolder::homeOf, findings);
  }

  @Override
  public Keys site() {
    return site;
  }

  @Override
  public Keys withSchedulerKeys() throws BrokenFileException {
    List<Property> all = new ArrayList<>(properties);
    all.addAll(files.read(CS_CONFIGURATION_FILE));
    return new Keys(all, ConfFolder::homeOf, findings);
  }

  /** The file in which to add a key. */
  static String homeOf(String key) {
    return SiteFiles.isCapacityKey(key) ? CS_CONFIGURATION_FILE : YARN_SITE_CONFIGURATION_FILE;
  }

  @Override
  public boolean isLive() {
    return false;
  }

  @Override
  public boolean hasSchedulerKeys() {
    return files.exists(CS_CONFIGURATION_FILE);
  }

  private void readIfPresent(String name) throws BrokenFileException {
    if (files.exists(name)) {
      properties.addAll(files.read(name));
    }
  }
}
