package io.heddle.tools.autoscale;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program with its first arguments. No shell takes part, and its output is the loop's. */
record Executable(List<String> words, Duration timeout) implements Program {
  private static final Pattern WORD = Pattern.compile("(?:[^\\s\"']++|\"[^\"]*+\"|'[^']*+')++");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");
  private static final Pattern OPERATOR = Pattern.compile("[|&;]+|\\d?[<>].*");

  /** A process that a signal ends has this exit code, plus the signal's number. */
  private static final int SIGNALLED = 128;

  private static final int LAST_SIGNAL = 31;

  /**
   * Splits a command at the spaces outside quotes, unless all of it names a file.
   *
   * @throws IllegalArgumentException with the reason, worded to follow the option's name
   */
  static Executable parse(String command, Duration timeout) {
    List<String> words = new File(command).isFile() ? List.of(command) : split(command);
    if (words.isEmpty()) {
      throw new IllegalArgumentException("is empty");
    }
    String name = words.get(0);
    Stream<File> places =
        name.contains("/")
            ? Stream.of(new File(name))
            : Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .map(folder -> new File(folder, name));
    if (places.noneMatch(file -> file.isFile() && file.canExecute())) {
      throw new IllegalArgumentException(
          "names '%s', which is no executable file%s"
              .formatted(name, name.contains("/") ? "" : " on the PATH"));
    }
    return new Executable(words, timeout);
  }

  private static List<String> split(String command) {
    if (!WORD.matcher(command).replaceAll("").isBlank()) {
      throw new IllegalArgumentException("has a quote that is not closed");
    }
    List<String> words = new ArrayList<>();
    for (Matcher word = WORD.matcher(command); word.find(); ) {
      if (OPERATOR.matcher(word.group()).matches()) {
        throw new IllegalArgumentException(
            "has '" + word.group() + "', but no shell runs it; put the command in a script");
      }
      words.add(QUOTED.matcher(word.group()).replaceAll("$1$2"));
    }
    return words;
  }

  /**
   * It runs under coreutils' {@code timeout}, which gives it a process group and kills all of that.
   * So one that hangs is ended even if the loop is gone, and stopping the loop cuts none short.
   */
  @Override
  public Run start(List<String> hosts, Map<String, String> environment) {
    List<String> all =
        new ArrayList<>(List.of("timeout", "-s", "KILL", timeout.toMillis() / 1e3 + "s"));
    all.addAll(words);
    all.addAll(hosts);
    ProcessBuilder builder =
        new ProcessBuilder(all).inheritIO().redirectInput(new File("/dev/null"));
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      return () -> process.isAlive() ? Optional.empty() : Optional.of(endOf(process.exitValue()));
    } catch (IOException e) {
      return () -> Optional.of(new End(Result.FAILED, "could not start: " + e.getMessage()));
    }
  }

  private static End endOf(int code) {
    return code > SIGNALLED && code <= SIGNALLED + LAST_SIGNAL
        ? new End(Result.KILLED, "was killed, by --command-timeout or from outside")
        : new End(code == 0 ? Result.SUCCEEDED : Result.FAILED, "exited with code " + code);
  }
}
