package io.heddle.tools.autoscale;

import io.heddle.tools.report.Words;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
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

  @Override
  public Run start(List<String> hosts, Map<String, String> environment, long now) {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(words.stream(), hosts.stream()).toList())
            .inheritIO()
            .redirectInput(Redirect.from(new File("/dev/null")));
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      return later -> poll(process, later - now);
    } catch (IOException e) {
      return later -> Optional.of(new End(Result.FAILED, "could not start: " + e.getMessage()));
    }
  }

  private Optional<End> poll(Process process, long ranMillis) {
    if (!process.isAlive()) {
      int code = process.exitValue();
      boolean signalled = code > SIGNALLED && code <= SIGNALLED + LAST_SIGNAL;
      Result result = code == 0 ? Result.SUCCEEDED : signalled ? Result.KILLED : Result.FAILED;
      return Optional.of(new End(result, "exited with code " + code));
    }
    if (ranMillis < timeout.toMillis()) {
      return Optional.empty();
    }
    // Listed first: once their parent is gone, they are no longer its descendants.
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    return Optional.of(
        new End(Result.KILLED, "was killed after " + Words.duration((double) timeout.toMillis())));
  }
}
