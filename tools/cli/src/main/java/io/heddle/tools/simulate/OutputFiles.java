package io.heddle.tools.simulate;

import io.heddle.tools.workload.BadInputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The files that a command writes. */
public final class OutputFiles {
  private OutputFiles() {}

  /** Refuses before the run what would fail, or destroy an input, after it. */
  public static void requireWritable(Path report, List<Path> inputs) throws IOException {
    if (Files.isDirectory(report)) {
      throw new BadInputException(report, "this is a folder; name a file for the report");
    }
    boolean exists = Files.exists(report);
    for (Path input : inputs) {
      if (exists && Files.exists(input) && Files.isSameFile(report, input)) {
        throw new BadInputException(
            report, "the report would overwrite an input; name another file");
      }
    }
    Path folder = report.toAbsolutePath().resolveSibling(".");
    if (!Files.isDirectory(folder)) {
      throw new BadInputException(report, "the report's folder does not exist");
    }
    if (!Files.isWritable(exists ? report : folder)) {
      throw new BadInputException(report, "no permission to write the report");
    }
  }

  public static void write(Path report, String text, PrintWriter out) throws IOException {
    Files.write(report, text.getBytes(StandardCharsets.UTF_8));
    out.println("\nWrote " + report);
  }
}
