package io.heddle.opportunistic.wire;

import org.apache.hadoop.classification.InterfaceAudience;

/** Bytes that are not what they should be. The message never quotes them. */
@InterfaceAudience.Private
public final class MalformedException extends Exception {
  private static final long serialVersionUID = 1L;

  public MalformedException(String message) {
    super(message);
  }
}
