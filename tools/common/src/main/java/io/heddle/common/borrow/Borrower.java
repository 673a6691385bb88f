package io.heddle.common.borrow;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.hadoop.classification.InterfaceAudience;

/** A container that may be taken back. */
@InterfaceAudience.Private
public interface Borrower {
  /** The lowest in priority, and then the youngest. */
  Comparator<Borrower> ORDER =
      Comparator.comparingInt(Borrower::applicationPriority)
          .thenComparingLong(one -> -(long) one.priority())
          .thenComparingLong(Borrower::ageMillis);

  /** As in YARN, the higher for a larger number. */
  int applicationPriority();

  /** As in YARN, the higher for a smaller number. */
  int priority();

  long ageMillis();

  /** One that does not run yet frees nothing, but would only add to the use. */
  boolean isRunning();

  /**
   * The first in {@link #ORDER} until they free what is needed, or all of them. One that runs is
   * spared if a later choice makes it needless.
   */
  static <B extends Borrower> List<B> toCover(
      List<B> all,
      double neededMb,
      ToDoubleFunction<B> freesMb,
      double neededCpu,
      ToDoubleFunction<B> freesCpu) {
    List<B> order = new ArrayList<>(all);
    order.sort(ORDER);
    List<B> chosen = new ArrayList<>();
    double memory = neededMb;
    double cpu = neededCpu;
    for (B one : order) {
      if (memory > 0 || cpu > 0) {
        chosen.add(one);
        memory -= one.isRunning() ? freesMb.applyAsDouble(one) : 0;
        cpu -= one.isRunning() ? freesCpu.applyAsDouble(one) : 0;
      }
    }
    for (int i = chosen.size() - 2; i >= 0; i--) {
      B one = chosen.get(i);
      if (one.isRunning()
          && (neededMb <= 0 || memory + freesMb.applyAsDouble(one) <= 0)
          && (neededCpu <= 0 || cpu + freesCpu.applyAsDouble(one) <= 0)) {
        chosen.remove(i);
        memory += freesMb.applyAsDouble(one);
        cpu += freesCpu.applyAsDouble(one);
      }
    }
    return chosen;
  }
}
