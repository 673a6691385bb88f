package io.heddle.tools.check;

import org.apache.hadoop.util.VersionInfo;

/** The release that the check judges by: the one it runs on, which {@code --hadoop} names. */
final class HadoopRelease {
  private HadoopRelease() {}

  static boolean isBefore34() {
    return VersionInfo.getVersion().startsWith("3.3.");
  }
}
