package io.heddle.tools.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heddle.tools.cluster.SiteFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.text.StringSubstitutor;

/** The pages' HTML and style, which are resources of this package. */
public final class Template {
  private Template() {}

  /** Puts pieces of HTML in the places of their names. */
  public static String fill(String page, Map<String, String> parts) {
    return new StringSubstitutor(parts).setDisableSubstitutionInValues(true).replace(read(page));
  }

  public static String style() {
    return read("report.css");
  }

  public static String items(List<String> lines) {
    return lines.stream()
        .map(line -> "<li>" + Words.html(line) + "</li>")
        .collect(Collectors.joining("\n"));
  }

  /** Returns settings as XML to copy, under the name of the file that each belongs in. */
  static String properties(Map<String, String> settings) {
    Map<String, String> files = new TreeMap<>(Comparator.reverseOrder());
    settings.forEach(
        (key, value) ->
            files.merge(
                SiteFiles.fileOf(key),
                "<property>\n  <name>%s</name>\n  <value>%s</value>\n</property>\n"
                    .formatted(Words.html(key), Words.html(value)),
                String::concat));
    return files.entrySet().stream()
        .map(
            file ->
                "<h3>%s</h3><pre>%s</pre>\n".formatted(file.getKey(), Words.html(file.getValue())))
        .collect(Collectors.joining());
  }

  private static String read(String name) {
    try {
      return IOUtils.toString(Template.class.getResource(name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
