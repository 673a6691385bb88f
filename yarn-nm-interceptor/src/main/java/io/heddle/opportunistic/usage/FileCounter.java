package io.heddle.opportunistic.usage;

import io.heddle.common.measure.LocalFiles;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** Adds up the files in an application's local folders. It follows no link. */
@InterfaceAudience.Private
public final class FileCounter {
  /**
   * What no other container will read, by its name at the top of the folder: localised files,
   * containers' working directories and tokens, and Spark's scratch folders and copies of jars.
   */
  private static final Pattern NO_DATA =
      Pattern.compile("filecache|\\.?container_.*|spark-[-0-9a-f]{36}|-?\\d+_(cache|lock)");

  /** Each level keeps a folder open. One that lies deeper counts as a file. */
  private static final int DEEPEST = 64;

  private boolean unreadable;
  private long bytes;
  private long dataBytes;

  private FileCounter() {}

  /** Unknown if anything that may be data cannot be read. */
  public static LocalFiles count(List<Path> folders) throws IOException {
    FileCounter counter = new FileCounter();
    for (Path folder : folders) {
      Files.walkFileTree(folder, Collections.emptySet(), DEEPEST, counter.new Visitor(folder));
    }
    return folders.isEmpty() || counter.unreadable
        ? LocalFiles.UNKNOWN
        : new LocalFiles(counter.bytes, counter.dataBytes, true);
  }

  private final class Visitor extends SimpleFileVisitor<Path> {
    private final int depth;
    private @Nullable Path top;
    private boolean topIsData = true;

    Visitor(Path folder) {
      depth = folder.getNameCount();
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      long size = Math.max(1, attributes.size());
      bytes += size;
      dataBytes += isData(file) ? size : 0;
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) {
      unreadable |= !(failure instanceof NoSuchFileException) && isData(file);
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException failure) {
      return failure == null ? FileVisitResult.CONTINUE : visitFileFailed(folder, failure);
    }

    private boolean isData(Path file) {
      if (file.getNameCount() > depth && !file.getName(depth).equals(top)) {
        top = file.getName(depth);
        topIsData = !NO_DATA.matcher(top.toString()).matches();
      }
      return topIsData || file.getNameCount() == depth;
    }
  }
}
