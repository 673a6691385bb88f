package io.heddle.tools.check;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The folder that a command reads: the one given, or else the installed Hadoop's. */
final class ConfFolderParameter {
  @Parameters(
      arity = "0..1",
      paramLabel = "CONF_DIR",
      description =
          "The folder of yarn-site.xml and capacity-scheduler.xml; by default, the installed"
              + " Hadoop's.")
  @Nullable Path given;

  Path get(CommandLine command) {
    if (given != null) {
      return given;
    }
    // The launcher has looked for it.
    String installed = System.getProperty("heddle.hadoop.conf", "");
    if (installed.isEmpty()) {
      throw new ParameterException(
          command, "Give CONF_DIR: no installed Hadoop was found whose folder has a yarn-site.xml");
    }
    command.getErr().println("Reading " + installed);
    return Path.of(installed);
  }
}
