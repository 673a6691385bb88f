package io.heddle.tools.cluster;

import java.util.concurrent.Callable;

/** A test cluster did not do what was asked of it. The message is fit to show to a user. */
public final class ClusterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ClusterException(String message) {
    super(message);
  }

  public ClusterException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Runs {@code action}; a checked exception becomes the cause of "Could not <i>what</i>". */
  public static <T> T attempt(String what, Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new ClusterException("Could not " + what + ": " + e.getMessage(), e);
    }
  }
}
