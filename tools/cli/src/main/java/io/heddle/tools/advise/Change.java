package io.heddle.tools.advise;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * A new value for one key.
 *
 * @param now the value today, as the scheduler takes it
 * @param queue the path of the queue that it is for; empty for the whole cluster
 */
public record Change(Lever lever, String queue, String key, String now, String value) {
  static Map<String, String> asSettings(Collection<Change> changes) {
    Map<String, String> settings = new TreeMap<>();
    changes.forEach(change -> settings.put(change.key, change.value));
    return settings;
  }

  Change to(String other) {
    return new Change(lever, queue, key, now, other);
  }
}
