package io.heddle.tools.bench.stories;

import io.heddle.tools.cluster.Loopback;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

/** Runs the command again in a JVM that has another build of the scheduler first on its path. */
final class OtherPlugin {
  private static final String IN_USE = "heddle.stories.other-plugin";

  private OtherPlugin() {}

  static boolean isInUse() {
    return Boolean.getBoolean(IN_USE);
  }

  /**
   * The other commands cannot be loaded beside another build. The caller has checked the options.
   */
  public static void main(String[] arguments) {
    Loopback.install();
    System.exit(
        new CommandLine(new StoriesBench()).setUnmatchedArgumentsAllowed(true).execute(arguments));
  }

  /** Returns the exit code. */
  static int run(Path jar, List<String> arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-D" + IN_USE + "=true");
    command.add("-cp");
    command.add(jar + File.pathSeparator + System.getProperty("java.class.path"));
    command.add(OtherPlugin.class.getName());
    command.addAll(arguments);
    Process child = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(child::destroy));
    return child.waitFor();
  }
}
