package io.heddle.tools.cluster;

/** Stands in for {@code Reference.reachabilityFence}, which Java 8 lacks. */
public final class Reachable {
  @SuppressWarnings("unused") // Writing it is what the compiler may not leave out.
  private static volatile int identity;

  private Reachable() {}

  /** Keeps an object from being collected until this call. */
  public static void untilHere(Object object) {
    identity = System.identityHashCode(object);
  }
}
