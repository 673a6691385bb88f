package io.heddle.tools.workload;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Opens logs as log rotation leaves them: in a folder, and some of them compressed. */
public final class LogFiles {
  private static final int BUFFER_BYTES = 1 << 16;

  /** As in hadoop-USER-DAEMON-HOST.log. The first such word counts: a host may be named for one. */
  private static final Pattern DAEMON =
      Pattern.compile(
          "(?:hadoop|yarn|mapred)-.+?-(resourcemanager|(?:node|sharedcache)manager"
              + "|(?:name|secondaryname|data|journal)node|(?:history|timeline|proxy)server"
              + "|jobhistory|timelinereader|(?:dfs)?router|registrydns|zkfc|nfs3|httpfs|kms)-");

  /** Cloudera's ordinary logs end in .log.out. */
  private static final Pattern STANDARD_ERROR = Pattern.compile("(?<!\\.log)\\.out[^a-z]*+(gz)?$");

  /** Jetty's logs of requests, and other daemons' audits. */
  private static final Pattern SIDE_LOG =
      Pattern.compile("^(?:jetty-|securityauth-|(?:hdfs|nm|hs|kms|httpfs)-audit\\.)");

  private LogFiles() {}

  /**
   * Whether the file has Hadoop's name for one in which the scheduler cannot keep users from
   * imitating a history line, and which may share a folder with the ResourceManager's log.
   */
  static boolean isUnprotected(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    Matcher daemon = DAEMON.matcher(name);
    return daemon.find()
        ? !daemon.group(1).equals("resourcemanager") || STANDARD_ERROR.matcher(name).find()
        : SIDE_LOG.matcher(name).find();
  }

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
