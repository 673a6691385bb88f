package io.heddle.tools.check;

/** Where a configuration comes from: a folder, or a running ResourceManager. */
interface ConfSource {
  /** Returns what the daemons see, apart from the scheduler. */
  Keys site();

  boolean hasSchedulerKeys();

  /** Returns what the Capacity Scheduler sees: its own keys over the rest. */
  Keys withSchedulerKeys() throws BrokenFileException;

  /** Whether these are the keys in force in a ResourceManager, which say nothing of the nodes. */
  boolean isLive();
}
