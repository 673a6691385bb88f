package io.heddle.rm.feature.usage;

import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.Asked;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an application has asked for since its last line. */
final class AskLog {
  static final int MOST_ASKS = 256;
  private static final long ONE_ASK_MILLIS = 1000;

  private List<Asked> asks = new ArrayList<>();

  /** Where in the list the latest rise, and the latest fall, of each kind stand. */
  private final Map<Object, Integer> latest = new HashMap<>();

  private long leftOut;

  /** Joins it to the latest like one if that is of the same second, or the log is full. */
  void add(Asked ask) {
    Object kind = Arrays.asList(ask.key(), ask.count > 0);
    Integer like = latest.get(kind);
    boolean full = asks.size() == MOST_ASKS;
    if (like != null && (full || ask.at - asks.get(like).at < ONE_ASK_MILLIS)) {
      asks.set(like, asks.get(like).plus(ask.count));
    } else if (full) {
      leftOut += Math.max(0, ask.count);
    } else {
      latest.put(kind, asks.size());
      asks.add(ask);
    }
  }

  /** Empties the log. Null if it was empty. */
  @Nullable AskLine take(String id, long now) {
    if (asks.isEmpty()) {
      return null;
    }
    AskLine line = new AskLine(id, now, asks, leftOut);
    asks = new ArrayList<>();
    latest.clear();
    leftOut = 0;
    return line;
  }
}
