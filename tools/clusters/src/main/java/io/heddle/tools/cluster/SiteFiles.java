package io.heddle.tools.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Writes settings as Hadoop's XML files, each key to the file in which Hadoop looks for it. */
public final class SiteFiles {
  private static final String CORE = "core-site.xml";
  private static final String MAPRED = "mapred-site.xml";
  private static final String YARN = "yarn-site.xml";
  private static final String CAPACITY = "capacity-scheduler.xml";

  private SiteFiles() {}

  /**
   * Writes all four files into {@code folder}. Each first includes its namesake in {@code base},
   * where there is one, so that {@code settings} override it.
   */
  public static void write(Path folder, @Nullable Path base, Map<String, String> settings) {
    for (String name : List.of(CORE, MAPRED, YARN, CAPACITY)) {
      StringBuilder xml =
          new StringBuilder("<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n");
      if (base != null && Files.exists(base.resolve(name))) {
        xml.append("  <xi:include href=\"%s\"/>\n".formatted(escape("" + base.resolve(name))));
      }
      settings.forEach(
          (key, value) -> {
            if (fileOf(key).equals(name)) {
              xml.append(
                  "  <property><name>%s</name><value>%s</value></property>\n"
                      .formatted(escape(key), escape(value)));
            }
          });
      xml.append("</configuration>\n");
      ClusterException.attempt(
          "write " + folder.resolve(name),
          () -> Files.writeString(Files.createDirectories(folder).resolve(name), xml));
    }
  }

  /** Whether {@code key} belongs in capacity-scheduler.xml. */
  public static boolean isCapacityKey(String key) {
    return key.startsWith("yarn.scheduler.capacity.");
  }

  /** Returns the name of the file in which Hadoop looks for a key. */
  public static String fileOf(String key) {
    if (isCapacityKey(key)) {
      return CAPACITY;
    }
    if (key.startsWith("mapreduce.") || key.startsWith("yarn.app.mapreduce.")) {
      return MAPRED;
    }
    return key.matches("(hadoop|fs|ipc|net|ha)\\..*") ? CORE : YARN;
  }

  private static String escape(String text) {
    return StringEscapeUtils.escapeXml10(text);
  }
}
