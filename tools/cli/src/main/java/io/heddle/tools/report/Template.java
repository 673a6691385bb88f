package io.heddle.tools.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.text.StringSubstitutor;

/** The pages' HTML and style, which are resources of this package. */
final class Template {
  private Template() {}

  /** Puts pieces of HTML in the places of their names. */
  static String fill(String page, Map<String, String> parts) {
    return new StringSubstitutor(parts).setDisableSubstitutionInValues(true).replace(read(page));
  }

  static String style() {
    return read("report.css");
  }

  static String items(List<String> lines) {
    return lines.stream()
        .map(line -> "<li>" + Words.html(line) + "</li>")
        .collect(Collectors.joining("\n"));
  }

  private static String read(String name) {
    try {
      return IOUtils.toString(Template.class.getResource(name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
