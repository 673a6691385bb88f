package io.heddle.tools.cluster.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heddle.tools.cluster.ClusterException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.util.VersionInfo;

/** Where Heddle's files are, in a checkout or an unpacked release archive. */
public final class Installation {
  private Installation() {}

  public static Path home() {
    String home = System.getProperty("heddle.home");
    if (home == null) {
      throw new ClusterException("The property heddle.home is not set; start with bin/heddle");
    }
    return Path.of(home).toAbsolutePath().normalize();
  }

  /** The XML files that switch all three plugins on. */
  public static Path conf() {
    return home().resolve("conf");
  }

  /** The folder of the three packaged jars. The tools' own are in {@code tools} below. */
  public static Path lib() {
    boolean checkout = Files.exists(home().resolve("pom.xml"));
    return home().resolve(checkout ? "tools/dist/target/lib" : "lib");
  }

  /** The folder of a Hadoop version's jars, which Maven fetches on first use. */
  public static Path hadoopJars(String version) {
    // The launcher names the jars of this JVM, which may be a vendor's.
    String own = System.getProperty("heddle.hadoop.jars");
    if (own != null && version.equals(VersionInfo.getVersion())) {
      return Path.of(own);
    }
    return ClusterException.attempt(
        "fetch Hadoop " + version,
        () -> {
          Process fetch =
              new ProcessBuilder(home().resolve("tools/hadoop/fetch").toString(), version)
                  .redirectError(Redirect.INHERIT)
                  .start();
          String folder = new String(fetch.getInputStream().readAllBytes(), UTF_8).strip();
          if (fetch.waitFor() != 0) {
            throw new ClusterException("Could not fetch Hadoop " + version);
          }
          return Path.of(folder);
        });
  }
}
