package io.heddle.tools.workload;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Opens logs as log rotation leaves them: in a folder, and some of them compressed. */
public final class LogFiles {
  private static final int BUFFER_BYTES = 1 << 16;

  private LogFiles() {}

  /** Returns the files in a folder, or the path itself if it is none. */
  public static List<Path> in(Path path) throws BadInputException {
    return Files.isDirectory(path) ? list(path, Files::isRegularFile) : List.of(path);
  }

  /** Those are not read: a daemon's folder may have containers' logs in one. */
  static List<Path> foldersIn(Path path) throws BadInputException {
    return Files.isDirectory(path) ? list(path, Files::isDirectory) : List.of();
  }

  private static List<Path> list(Path path, Predicate<Path> wanted) throws BadInputException {
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(wanted).sorted().toList();
    } catch (IOException e) {
      throw BadInputException.unreadable(path, e);
    }
  }

  /** The stream supports a mark. */
  static InputStream open(Path file) throws IOException {
    InputStream raw = Files.newInputStream(file);
    try {
      return new BufferedInputStream(
          file.toString().endsWith(".gz") ? new GZIPInputStream(raw, BUFFER_BYTES) : raw);
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }
}
