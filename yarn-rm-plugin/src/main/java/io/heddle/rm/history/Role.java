package io.heddle.rm.history;

import java.util.Locale;
import org.apache.hadoop.classification.InterfaceAudience;

/** What a container is for, as far as that decides which key sets its size. */
@InterfaceAudience.Private
public enum Role {
  MASTER,
  MAP,
  REDUCE,
  TASK;

  /** The priority under which MapReduce's master asks for reducers, and for nothing else. */
  private static final int REDUCE_PRIORITY = 10;

  public static Role of(String applicationType, boolean master, int priority) {
    if (master) {
      return MASTER;
    } else if (!applicationType.equalsIgnoreCase("MAPREDUCE")) {
      return TASK;
    }
    return priority == REDUCE_PRIORITY ? REDUCE : MAP;
  }

  /** The name in lines and in the API. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
