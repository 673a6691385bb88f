package io.heddle.rm.index;

import java.util.IdentityHashMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that one {@link Screen} has refused for one request, so that later searches pass over
 * them, whole subtrees at a time. It holds marks that entries drop when they change, so a changed
 * node is asked about again. For any other cause of a new answer, the owner takes a new one.
 */
@InterfaceAudience.Private
public final class Refusals {
  /** For each mark, a bit for each {@link Measure} under which it has nothing to give. */
  private final IdentityHashMap<Object, Integer> marks = new IdentityHashMap<>(2);

  public boolean isEmpty() {
    return marks.isEmpty();
  }

  void addNode(Entry<?> entry) {
    if (entry.ownMark == null) {
      entry.ownMark = new Object();
    }
    marks.put(entry.ownMark, -1);
  }

  void addSubtree(Entry<?> top, Measure measure) {
    if (top.subtreeMark == null) {
      top.subtreeMark = new Object();
    }
    marks.merge(top.subtreeMark, bit(measure), (one, other) -> one | other);
  }

  boolean has(@Nullable Object mark, Measure measure) {
    return mark != null && (marks.getOrDefault(mark, 0) & bit(measure)) != 0;
  }

  private static int bit(Measure measure) {
    return 1 << measure.offset(1);
  }
}
