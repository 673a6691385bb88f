package io.heddle.am.internal.state;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Keeps only its newest entries, so that a master that runs for years does not grow. */
final class Recent<K> extends LinkedHashMap<K, Boolean> {
  private static final long serialVersionUID = 1L;

  private final int limit;

  private Recent(int limit) {
    this.limit = limit;
  }

  static <T> Set<T> set(int limit) {
    return Collections.newSetFromMap(new Recent<T>(limit));
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<K, Boolean> eldest) {
    return size() > limit;
  }
}
