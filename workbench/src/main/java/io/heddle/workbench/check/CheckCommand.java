package io.heddle.workbench.check;

import io.heddle.workbench.check.Finding.Severity;
import io.heddle.workbench.report.Table;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code heddle check}. */
@Command(
    name = "check",
    description =
        "Says which plugins a cluster's configuration turns on, and what is wrong with it.")
public final class CheckCommand implements Callable<Integer> {
  private static final int LONGEST_LINE = 600;

  @Spec CommandSpec command = CommandSpec.create();

  @Parameters(
      paramLabel = "CONF_DIR",
      description = "The folder of yarn-site.xml and capacity-scheduler.xml.")
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  Path folder;

  @Override
  public Integer call() {
    // A set, since the scheduler's view repeats the site's.
    Set<Finding> findings = new LinkedHashSet<>();
    List<Plugin> plugins = new ArrayList<>();
    try {
      ConfFolder conf = new ConfFolder(folder, findings::add);
      SchedulerRules scheduler = new SchedulerRules(conf);
      plugins.addAll(scheduler.check());
      plugins.addAll(new OpportunisticRules(conf.site(), scheduler).check());
      KeyRules.check(conf.site(), scheduler.keys(), findings::add);
    } catch (BrokenFileException e) {
      command.commandLine().getErr().println(oneLine("heddle: " + e.getMessage()));
      return 1;
    }
    print(plugins, findings);
    return count(findings, Severity.ERROR) == 0 ? 0 : 1;
  }

  private void print(List<Plugin> plugins, Set<Finding> findings) {
    PrintWriter out = command.commandLine().getOut();
    Table table = new Table("Jar", "Part", "State", "");
    for (Plugin plugin : plugins) {
      table.row(plugin.jar(), plugin.part(), plugin.on() ? "on" : "off", oneLine(plugin.detail()));
    }
    out.println(table);
    for (Finding finding :
        findings.stream().sorted(Comparator.comparing(Finding::severity)).toList()) {
      out.println(
          oneLine(finding.place() + ": " + word(finding.severity()) + ": " + finding.key()));
      out.println(oneLine("  Problem:     " + finding.problem()));
      out.println(oneLine("  Consequence: " + finding.consequence()));
      out.println(oneLine("  Fix:         " + finding.fix()));
      out.println();
    }
    out.println(total(findings, Severity.ERROR) + ", " + total(findings, Severity.WARNING) + ".");
  }

  private static String total(Set<Finding> findings, Severity severity) {
    long count = count(findings, severity);
    return count + " " + word(severity) + (count == 1 ? "" : "s");
  }

  private static long count(Set<Finding> findings, Severity severity) {
    return findings.stream().filter(finding -> finding.severity() == severity).count();
  }

  private static String word(Severity severity) {
    return severity.name().toLowerCase(Locale.ROOT);
  }

  /** Keeps text from the files from starting a line of its own, or steering the terminal. */
  private static String oneLine(String text) {
    return StringUtils.abbreviate(text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " "), LONGEST_LINE);
  }
}
