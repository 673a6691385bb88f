package io.heddle.am;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The one thread on which the framework's listeners are called and its futures completed. */
final class ListenerThread {
  private static final long HALF_OF_CLOSING_MILLIS = 500;

  private final ThreadPoolExecutor executor;
  private volatile @Nullable Thread thread;
  private volatile boolean silenced;

  ListenerThread(ThreadFactory factory) {
    executor =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread made = factory.newThread(task);
              thread = made;
              return made;
            },
            new ThreadPoolExecutor.DiscardPolicy());
  }

  boolean isCurrent() {
    return Thread.currentThread().equals(thread);
  }

  /** Queues a call of a listener, which is dropped if the allocator has closed by its turn. */
  void call(Runnable call) {
    executor.execute(
        () -> {
          if (!silenced) {
            call.run();
          }
        });
  }

  /** Queues the completion of a future, which happens even if the allocator closes. */
  void complete(Runnable completion) {
    executor.execute(completion);
  }

  /** Gives the queued calls a moment, then drops them. No listener can hold it up for long. */
  void close() {
    executor.shutdown();
    awaitEnd();
    silenced = true;
    List<Runnable> left = new ArrayList<>();
    executor.getQueue().drainTo(left);
    left.forEach(Runnable::run);
    awaitEnd();
  }

  private void awaitEnd() {
    try {
      if (!isCurrent()) {
        executor.awaitTermination(HALF_OF_CLOSING_MILLIS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
