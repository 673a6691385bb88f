package io.heddle.tools.check;

import io.heddle.tools.check.Finding.Severity;
import io.heddle.tools.report.Terminal;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** Runs every rule on one configuration, and collects what they find. */
final class Findings implements Consumer<Finding> {
  /** A set, since the scheduler's view repeats the site's. */
  private final Set<Finding> all = new LinkedHashSet<>();

  @Override
  public void accept(Finding finding) {
    all.add(finding);
  }

  /** Checks a source that reports to this object, and returns the state of each plugin. */
  List<Plugin> check(ConfSource source) throws BrokenFileException {
    SchedulerRules scheduler = new SchedulerRules(source);
    List<Plugin> plugins = new ArrayList<>(scheduler.check());
    OpportunisticRules opportunistic = new OpportunisticRules(source.site(), scheduler);
    if (source.isLive()) {
      plugins.add(opportunistic.checkResourceManagerAlone());
    } else {
      plugins.addAll(opportunistic.check());
    }
    KeyRules.check(source.site(), scheduler.keys(), this);
    return plugins;
  }

  boolean hasErrors() {
    return count(Severity.ERROR) > 0;
  }

  /** Prints the errors, the warnings, and how many there are. */
  void print(PrintWriter out) {
    for (Finding finding : all.stream().sorted(Comparator.comparing(Finding::severity)).toList()) {
      out.println(
          Terminal.line(finding.place() + ": " + word(finding.severity()) + ": " + finding.key()));
      out.println(Terminal.line("  Problem:     " + finding.problem()));
      out.println(Terminal.line("  Consequence: " + finding.consequence()));
      out.println(Terminal.line("  Fix:         " + finding.fix()));
      out.println();
    }
    out.println(total(Severity.ERROR) + ", " + total(Severity.WARNING) + ".");
  }

  private String total(Severity severity) {
    long count = count(severity);
    return count + " " + word(severity) + (count == 1 ? "" : "s");
  }

  private long count(Severity severity) {
    return all.stream().filter(finding -> finding.severity() == severity).count();
  }

  private static String word(Severity severity) {
    return severity.name().toLowerCase(Locale.ROOT);
  }
}
