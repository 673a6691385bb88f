package io.heddle.tools.replay;

import io.heddle.tools.workload.Job;
import java.util.BitSet;
import java.util.List;

/**
 * How far one application has come in a replay, and so which of its rows may be asked for. Rows are
 * numbered in order of submission.
 *
 * <p>If the first row is its only master, that one <i>leads</i>: the others are put off by as long
 * as it waits, and it stays until they have ended.
 */
final class Application {
  static final int NONE = -1;

  private final List<Job> rows;
  private final boolean led;
  private final int[] unended;
  private final BitSet held = new BitSet();
  private int firstUnended;

  Application(List<Job> rows) {
    this.rows = rows;
    this.led =
        rows.get(0).master() && rows.stream().filter(Job::master).mapToInt(Job::count).sum() == 1;
    this.unended = rows.stream().mapToInt(Job::count).toArray();
    this.firstUnended = led ? 1 : 0;
  }

  List<Job> rows() {
    return rows;
  }

  boolean leads(int row) {
    return led && row == 0;
  }

  /** A row's time has come. Says whether to ask for it now; if not, {@link #ended} will name it. */
  boolean isReady(int row) {
    held.set(row, rows.get(row).afterEarlier() && firstUnended < row);
    return !held.get(row);
  }

  /** One of a row's containers has ended. Returns the row that has waited for that, if any. */
  int ended(int row) {
    unended[row]--;
    int before = firstUnended;
    while (firstUnended < unended.length && unended[firstUnended] == 0) {
      firstUnended++;
    }
    return firstUnended > before && held.get(firstUnended) ? firstUnended : NONE;
  }

  /** Says whether any container but a leading master has yet to end. */
  boolean hasWork() {
    return firstUnended < unended.length;
  }

  boolean isOver() {
    return !hasWork() && unended[0] == 0;
  }
}
