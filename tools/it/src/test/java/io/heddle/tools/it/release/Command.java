package io.heddle.tools.it.release;

import io.heddle.tools.cluster.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A program that a test runs, with all that it prints in one file. */
record Command(Process process, Path log) implements AutoCloseable {
  static Command start(ProcessBuilder program, Path folder) throws IOException {
    Path log = Files.createTempFile(folder, "command", ".log");
    return new Command(program.redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
  }

  /** Runs a program to its end. Returns what it printed, and fails unless it exits with 0. */
  static String succeed(ProcessBuilder program, Path folder, Duration limit) throws IOException {
    try (Command command = start(program, folder)) {
      int exit = command.exitCode(limit);
      if (exit != 0) {
        throw new AssertionError("Exit code " + exit + " after:\n" + command.output());
      }
      return command.output();
    }
  }

  int exitCode(Duration limit) {
    Await.until("the program that writes " + log, limit, () -> !process.isAlive());
    return process.exitValue();
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
