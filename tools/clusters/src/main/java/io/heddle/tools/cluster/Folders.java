package io.heddle.tools.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileUtil;

/** The temporary folders that clusters work in. */
public final class Folders {
  private Folders() {}

  public static Path create(String prefix) {
    return ClusterException.attempt(
        "make a temporary folder", () -> Files.createTempDirectory(prefix).toRealPath());
  }

  /** Deletes {@code folder} without following links out of it. */
  public static void delete(Path folder) {
    FileUtil.fullyDelete(folder.toFile());
  }
}
