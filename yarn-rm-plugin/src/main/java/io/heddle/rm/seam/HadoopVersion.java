package io.heddle.rm.seam;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.util.VersionUtil;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** The differences between Hadoop's releases that no method's presence gives away. */
@InterfaceAudience.Private
public final class HadoopVersion {
  private HadoopVersion() {}

  /** Hadoop 3.3 looks for a template's policy class in the template alone, and throws. */
  public static boolean bearsPolicyInOldTemplate() {
    return !VersionInfo.getVersion().startsWith("3.3.");
  }

  static boolean isBefore(String version) {
    return VersionUtil.compareVersions(YarnVersionInfo.getVersion(), version) < 0;
  }
}
