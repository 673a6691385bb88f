package io.heddle.tools.report;

import static io.heddle.tools.report.Words.html;

import io.heddle.tools.advise.Advice;
import io.heddle.tools.advise.Change;
import io.heddle.tools.advise.Difference;
import io.heddle.tools.replay.Times;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.text.WordUtils;

/** The words for one piece of advice. The terminal and the page say the same. */
final class AdviceText {
  static final List<String> HEADER = List.of("Mean job time", "Jobs", "Before", "After", "Change");

  /** Of each kind of group, for those that gain and for those that lose. */
  private static final int MOST_ROWS = 5;

  private static final int WIDTH = 100;

  private final int number;
  private final Advice advice;

  AdviceText(int number, Advice advice) {
    this.number = number;
    this.advice = advice;
  }

  /** A small queue's gain may not show in the mean of all jobs. Then it is named instead. */
  private String title() {
    Difference all = advice.all();
    if (all.rescued() > 0) {
      return "%d. %s can finish that cannot today"
          .formatted(number, Words.count(all.rescued(), "job"));
    }
    Optional<Advice.Group> group =
        advice.groups().stream()
            .filter(Advice.Group::gains)
            .findFirst()
            .filter(any -> !all.isNoticeable());
    Difference shown = group.map(Advice.Group::difference).orElse(all);
    return "%d. Mean job time%s %s"
        .formatted(
            number,
            group.map(gainer -> " of " + who(gainer)).orElse(""),
            fromTo(shown.before().mean(), shown.after().mean()));
  }

  /** Names those who pay dearly for this advice. */
  Optional<String> warning() {
    List<String> losers =
        advice.severeLosers().stream()
            .limit(MOST_ROWS)
            .map(
                loser ->
                    who(loser)
                        + " "
                        + fromTo(
                            loser.difference().before().mean(), loser.difference().after().mean()))
            .toList();
    return losers.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Beware: change %d takes the mean job time of %s."
                .formatted(number, String.join(", and of ", losers)));
  }

  private static String who(Advice.Group group) {
    return group.kind().equals("size")
        ? "the " + group.name() + " of jobs"
        : group.kind() + " " + group.name();
  }

  static String fromTo(double before, double after) {
    return "from " + Words.duration(before) + " to " + Words.duration(after);
  }

  private String mark() {
    return advice.needsHeddle() ? "Needs Heddle" : "Needs no Heddle";
  }

  private String howTo() {
    String apply =
        advice.needsRestart()
            ? "Restart the ResourceManager to apply it."
            : "Apply it with yarn rmadmin -refreshQueues.";
    return advice.after() == 0 ? apply : "Measured after " + firstOf(advice.after()) + ". " + apply;
  }

  static String firstOf(int steps) {
    return steps == 1 ? "1" : steps == 2 ? "1 and 2" : "1 to " + steps;
  }

  private static String meaning(Change change) {
    return change.lever().meaningFor(change.queue()) + " Today: " + change.now();
  }

  private List<String> remarks() {
    Difference all = advice.all();
    List<String> lines = new ArrayList<>();
    if (all.before().count() > 0) {
      String later =
          all.later() == 0
              ? "none"
              : Words.count(all.later(), "job")
                  + ", by at most "
                  + Words.duration((double) all.worstDelay());
      lines.add("Sooner: %s. Later: %s.".formatted(Words.count(all.sooner(), "job"), later));
      lines.add(
          "The median goes %s, and the 95th percentile %s."
              .formatted(
                  fromTo((double) all.before().median(), (double) all.after().median()),
                  fromTo((double) all.before().p95(), (double) all.after().p95())));
    }
    lines.add(howTo());
    return lines;
  }

  private List<List<String>> rows() {
    List<List<String>> rows = new ArrayList<>(List.of(row("All jobs", advice.all())));
    Map<String, List<Advice.Group>> kinds =
        advice.groups().stream()
            .collect(
                Collectors.groupingBy(Advice.Group::kind, LinkedHashMap::new, Collectors.toList()));
    for (List<Advice.Group> groups : kinds.values()) {
      for (int i = 0; i < groups.size(); i++) {
        Advice.Group group = groups.get(i);
        if (group.gains() ? i < MOST_ROWS : i >= groups.size() - MOST_ROWS) {
          rows.add(row((group.gains() ? "Gains: " : "Loses: ") + who(group), group.difference()));
        }
      }
    }
    return rows;
  }

  private static List<String> row(String label, Difference difference) {
    Times before = difference.before();
    String jobs = Words.count(before.count() + difference.rescued());
    String rescued = Words.count(difference.rescued()) + " more finish";
    if (before.count() == 0) {
      return List.of(label, jobs, "-", "-", rescued);
    }
    String change =
        before.total() == 0
            ? "-"
            : String.format(Locale.ROOT, "%+,.0f%%", -100.0 * difference.saved() / before.total())
                .replaceFirst("^[+-]0%", "0%");
    return List.of(
        label,
        jobs,
        Words.duration(before.mean()),
        Words.duration(difference.after().mean()),
        difference.rescued() > 0 ? change + ", " + rescued : change);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(Terminal.line(title()) + ". " + mark() + ".\n\n");
    for (Change change : advice.changes()) {
      text.append("   ").append(Terminal.line(change.key() + " = " + change.value())).append('\n');
      text.append(wrapped(meaning(change)).indent(5));
    }
    Table table = new Table(HEADER.toArray(String[]::new));
    rows().forEach(row -> table.row(row.stream().map(Terminal::line).toArray()));
    text.append('\n').append(table.toString().indent(3)).append('\n');
    remarks().forEach(line -> text.append(line.indent(3)));
    return text.toString();
  }

  private static String wrapped(String text) {
    return WordUtils.wrap(Terminal.line(text), WIDTH);
  }

  String toHtml() {
    StringBuilder table = new StringBuilder(cells("th", HEADER));
    rows().forEach(row -> table.append(cells("td", row)));
    return Template.fill(
        "advice.html",
        Map.of(
            "title", html(title()),
            "mark", mark(),
            "markClass", advice.needsHeddle() ? "heddle" : "best",
            "changes",
                advice.changes().stream()
                    .map(
                        change ->
                            "<li><code>%s = %s</code><br>%s</li>"
                                .formatted(
                                    html(change.key()),
                                    html(change.value()),
                                    html(meaning(change))))
                    .collect(Collectors.joining("\n")),
            "table", table.toString(),
            "remarks", html(String.join(" ", remarks())),
            "xml", Template.properties(advice.settings())));
  }

  private static String cells(String tag, List<String> row) {
    return row.stream()
        .skip(1)
        .map(cell -> "<%1$s>%2$s</%1$s>".formatted(tag, html(cell)))
        .collect(
            Collectors.joining(
                "",
                (row.get(0).startsWith("Loses") ? "<tr class='refused'><th>" : "<tr><th>")
                    + html(row.get(0))
                    + "</th>",
                "</tr>\n"));
  }
}
