package io.heddle.am.internal.model;

import org.apache.hadoop.classification.InterfaceAudience;

/** The most containers on one host and in one rack. Groups share a cap by sharing an instance. */
@InterfaceAudience.Private
public final class CapLimit {
  public static final int NONE = Integer.MAX_VALUE;

  public final int perHost;
  public final int perRack;

  public CapLimit(int perHost, int perRack) {
    this.perHost = perHost;
    this.perRack = perRack;
  }
}
