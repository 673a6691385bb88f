package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;

/** On what terms the interceptor wants a container on its node. */
@InterfaceAudience.Private
public enum Intent {
  /** Only if it runs at once. */
  RUN,

  /** Even if it has to queue. */
  QUEUE,

  /**
   * Only if it runs at once, and in place of a refused container of the same request. Other
   * NodeManagers take some of a sample's room before it is used; without stand-ins each such
   * container would wait for the AM's next call.
   */
  STAND_IN
}
