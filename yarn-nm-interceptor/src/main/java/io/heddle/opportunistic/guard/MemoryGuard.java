package io.heddle.opportunistic.guard;

import io.heddle.common.borrow.Borrower;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Decides which borrowed containers a NodeManager must end now. It keeps all containers' use within
 * the node's size, and the machine's use under 95%: not only now, but also in 400 ms if it goes on
 * rising as in the last 200.
 *
 * @param <B> the caller's containers, which are told apart by {@code equals}
 */
@InterfaceAudience.Private
public final class MemoryGuard<B extends MemoryGuard.Measured> {
  /** How often the caller is to look while anything is borrowed. */
  public static final int POLL_MILLIS = 40;

  private static final double MACHINE_LINE = 0.95;
  private static final long RISE_MILLIS = 200;
  private static final int RISES_AHEAD = 2;

  /** A victim that still holds memory after so long is not waited for. */
  private static final long PATIENCE_MILLIS = 1000;

  /** A borrowed container, as it was last measured. */
  public interface Measured extends Borrower {
    long usedMb();
  }

  /** Times, each with the machine's use. */
  private final Deque<long[]> recent = new ArrayDeque<>();

  private final Map<B, Victim> victims = new HashMap<>();
  private double machineExcessMb;

  /** Takes in the machine's use, and says whether that is too high. */
  public boolean observe(long machineMb, long usedMb, long now) {
    while (!recent.isEmpty() && recent.getFirst()[0] < now - RISE_MILLIS) {
      recent.removeFirst();
    }
    recent.addLast(new long[] {now, usedMb});
    long least = usedMb;
    for (long[] sample : recent) {
      least = Math.min(least, sample[1]);
    }
    machineExcessMb = usedMb + RISES_AHEAD * (usedMb - least) - MACHINE_LINE * machineMb;
    return machineExcessMb > 0;
  }

  /**
   * The containers to end now. Earlier victims count as gone already.
   *
   * @param borrowed all whose processes have not ended, victims included
   */
  public List<B> choose(long sizeMb, long containersMb, List<B> borrowed, long now) {
    victims.keySet().retainAll(borrowed);
    double onMachine = machineExcessMb;
    double onNode = (double) (containersMb - sizeMb);
    List<B> others = new ArrayList<>();
    for (B one : borrowed) {
      Victim victim = victims.get(one);
      if (victim == null) {
        others.add(one);
      } else if (now - victim.chosenAt < PATIENCE_MILLIS) {
        // A dying process shows no memory, well before the machine has it back.
        onMachine -= (double) Math.max(victim.usedMb, one.usedMb());
        onNode -= (double) one.usedMb();
      }
    }
    double excess = Math.max(onMachine, onNode);
    if (excess <= 0) {
      return Collections.emptyList();
    }
    List<B> chosen = Borrower.toCover(others, excess, one -> (double) one.usedMb(), 0, one -> 0);
    chosen.forEach(one -> victims.put(one, new Victim(one.usedMb(), now)));
    return chosen;
  }

  private static final class Victim {
    final long usedMb;
    final long chosenAt;

    Victim(long usedMb, long chosenAt) {
      this.usedMb = usedMb;
      this.chosenAt = chosenAt;
    }
  }
}
