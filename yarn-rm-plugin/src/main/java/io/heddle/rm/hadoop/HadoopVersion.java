package io.heddle.rm.hadoop;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.VersionUtil;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** The differences between Hadoop's releases that no method's presence gives away. */
@InterfaceAudience.Private
public final class HadoopVersion {
  /**
   * Hadoop 3.3 works limits out a little differently, and throws if a queue template names a policy
   * without defining its class.
   */
  public static final boolean IS_3_3 = isBefore("3.4.0");

  private HadoopVersion() {}

  static boolean isBefore(String version) {
    return VersionUtil.compareVersions(YarnVersionInfo.getVersion(), version) < 0;
  }
}
