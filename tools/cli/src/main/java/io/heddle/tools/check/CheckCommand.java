package io.heddle.tools.check;

import io.heddle.tools.remote.RmOptions;
import io.heddle.tools.report.Table;
import io.heddle.tools.report.Terminal;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle check}. */
@Command(
    name = "check",
    description =
        "Says which plugins a cluster's configuration turns on, and what is wrong with it.")
public final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec command = CommandSpec.create();

  @Mixin ConfFolderParameter folder = new ConfFolderParameter();

  @ArgGroup(exclusive = false)
  @Nullable RmOptions rm;

  @Override
  public Integer call() {
    Findings findings = new Findings();
    List<Plugin> plugins;
    try {
      plugins = findings.check(source(findings));
    } catch (BrokenFileException e) {
      command.commandLine().getErr().println(Terminal.line("heddle: " + e.getMessage()));
      return 1;
    }
    PrintWriter out = command.commandLine().getOut();
    Table table = new Table("Jar", "Part", "State", "");
    for (Plugin plugin : plugins) {
      table.row(
          plugin.jar(), plugin.part(), plugin.on() ? "on" : "off", Terminal.line(plugin.detail()));
    }
    out.println(table);
    findings.print(out);
    return findings.hasErrors() ? 1 : 0;
  }

  private ConfSource source(Findings findings) throws BrokenFileException {
    if (rm == null) {
      return new ConfFolder(folder.get(command.commandLine()), findings);
    }
    if (folder.given == null) {
      return new LiveConf(rm.client(), findings);
    }
    throw new ParameterException(command.commandLine(), "Give either CONF_DIR or --rm URL");
  }
}
