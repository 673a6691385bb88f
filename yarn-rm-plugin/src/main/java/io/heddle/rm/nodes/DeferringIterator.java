package io.heddle.rm.nodes;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Passes an order on, but holds some elements back until the others have been handed out. */
final class DeferringIterator<T> implements Iterator<T> {
  private final Iterator<T> order;
  private final Predicate<? super T> defer;
  private final Queue<T> deferred = new ArrayDeque<>();
  private @Nullable T upcoming;

  DeferringIterator(Iterator<T> order, Predicate<? super T> defer) {
    this.order = order;
    this.defer = defer;
  }

  @Override
  public boolean hasNext() {
    while (upcoming == null && order.hasNext()) {
      T element = order.next();
      if (defer.test(element)) {
        deferred.add(element);
      } else {
        upcoming = element;
      }
    }
    if (upcoming == null) {
      upcoming = deferred.poll();
    }
    return upcoming != null;
  }

  @Override
  public T next() {
    T element = hasNext() ? upcoming : null;
    if (element == null) {
      throw new NoSuchElementException();
    }
    upcoming = null;
    return element;
  }
}
