package io.heddle.tools.report;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a run under several schemes shows: as text for the terminal, and as one HTML page that has
 * no script and loads nothing.
 */
public abstract sealed class Report permits SimulationReport, ReplayReport, AdviceReport {
  abstract String title();

  /** Lines on the cluster and on the work. */
  abstract List<String> summary();

  /** The terminal's text between the summary and the verdict, in blocks of whole lines. */
  abstract List<String> blocks();

  /** The conclusion and then what it rests on, if the report draws one. It heads the page. */
  List<String> verdict() {
    return List.of();
  }

  /** Whether the terminal gets the verdict first, in place of last. */
  boolean leadsWithVerdict() {
    return false;
  }

  /** The HTML between the summary and the notes. */
  abstract String sections();

  /** CSS that only these sections need. */
  String style() {
    return "";
  }

  /** Lines on how every run of this kind is made. */
  abstract List<String> method();

  public final void print(PrintWriter out) {
    List<String> parts = new ArrayList<>(List.of(lines(summary())));
    parts.addAll(blocks());
    parts.add(leadsWithVerdict() ? 0 : parts.size(), lines(verdict()));
    parts.stream().filter(part -> !part.isEmpty()).forEach(part -> out.print("\n" + part));
    out.flush();
  }

  private static String lines(List<String> lines) {
    return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
  }

  /**
   * Returns the page.
   *
   * @param notes lines of plain text on how this run was made, and on what it left out
   */
  public final String toHtml(List<String> notes) {
    return Template.fill(
        "report.html",
        Map.of(
            "title", Words.html(title()),
            "headline", Words.html(verdict().stream().findFirst().orElse(title())),
            "style", Template.style() + style(),
            "summary", Template.items(summary()),
            "sections", sections(),
            "notes", Template.items(Stream.concat(method().stream(), notes.stream()).toList())));
  }
}
