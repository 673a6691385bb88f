package io.heddle.tools.workload;

/** The largest input that a simulation or a replay takes. */
final class Limits {
  static final int FILE_MIB = 128;
  static final int NODES = 10_000;
  static final int REQUESTS = 100_000;
  static final int CONTAINERS = 1_000_000;
  static final int APPLICATIONS = 1_000_000;
  static final int QUEUES = 1000;
  static final int DAYS = 2000;
  static final int COLUMNS = 100;
  static final int FURTHER_TYPES = 8;
  static final int NAME_LENGTH = 255;

  static final String TOO_MANY_CONTAINERS =
      "more than the limit of " + Numbers.format(CONTAINERS) + " containers; take a shorter time";

  private Limits() {}

  /** Returns the largest amount of a type. YARN adds up a cluster's vcores in an {@code int}. */
  static long amountOf(String type) {
    return switch (type) {
      case Size.VCORES -> 100_000;
      case Size.MEMORY -> 1_000_000_000;
      default -> 1_000_000_000_000L;
    };
  }
}
