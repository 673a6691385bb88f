package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** What ties the host, rack and {@code *} asks of one request together. Sorts most urgent first. */
@InterfaceAudience.Private
public final class AskKey implements Comparable<AskKey> {
  public final int priority;
  public final long requestId;

  /** The size as the AM wrote it, before normalisation. */
  public final Size size;

  public AskKey(int priority, long requestId, Size size) {
    this.priority = priority;
    this.requestId = requestId;
    this.size = size;
  }

  /** Of one priority and id the larger size goes first, since the smaller fits in more gaps. */
  @Override
  public int compareTo(AskKey other) {
    if (priority != other.priority) {
      return Integer.compare(priority, other.priority);
    }
    if (requestId != other.requestId) {
      return Long.compare(requestId, other.requestId);
    }
    return other.size.compareTo(size);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AskKey && compareTo((AskKey) other) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * (31 * priority + Long.hashCode(requestId)) + size.hashCode();
  }

  @Override
  public String toString() {
    return "priority " + priority + ", id " + requestId + ", " + size;
  }
}
