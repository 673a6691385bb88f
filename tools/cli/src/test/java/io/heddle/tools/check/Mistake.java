package io.heddle.tools.check;

import io.heddle.tools.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.conf.Configuration;

/** The project's own conf/ with some keys changed. An empty value removes its key. */
final class Mistake {
  static final Path CONF = Path.of(System.getProperty("heddle.home"), "conf");

  private final String name;
  private final Map<String, String> site = read("yarn-site.xml");
  private final Map<String, String> capacity = read("capacity-scheduler.xml");

  Mistake(String name) {
    this.name = name;
  }

  Mistake site(String key, String value) {
    site.put(key, value);
    site.values().remove("");
    return this;
  }

  Mistake capacity(String key, String value) {
    capacity.put(key, value);
    capacity.values().remove("");
    return this;
  }

  Map<String, String> allKeys() {
    Map<String, String> all = new LinkedHashMap<>(site);
    all.putAll(capacity);
    return all;
  }

  CommandRun check(Path folder) throws IOException {
    write(folder.resolve("yarn-site.xml"), site);
    write(folder.resolve("capacity-scheduler.xml"), capacity);
    return CommandRun.of("check", folder);
  }

  @Override
  public String toString() {
    return name;
  }

  private static Map<String, String> read(String file) {
    Configuration conf = new Configuration(false);
    conf.addResource(new org.apache.hadoop.fs.Path(CONF.resolve(file).toUri()));
    Map<String, String> keys = new LinkedHashMap<>();
    conf.forEach(entry -> keys.put(entry.getKey(), entry.getValue()));
    return keys;
  }

  private static void write(Path file, Map<String, String> keys) throws IOException {
    StringBuilder xml = new StringBuilder("<configuration>\n");
    keys.forEach(
        (key, value) ->
            xml.append(
                "<property><name>%s</name><value>%s</value></property>\n"
                    .formatted(key, StringEscapeUtils.escapeXml10(value))));
    Files.writeString(file, xml.append("</configuration>\n"));
  }
}
