package io.heddle.tools.advise;

/** The kinds of setting that advice changes. */
public enum Lever {
  USER_LIMIT("One user may take more of %s."),
  MASTERS("More applications run at once in %s."),
  MAXIMUM(
      "%s may grow into idle room. Without preemption, other queues get it back only as containers end."),
  MAXIMUM_FOR_GOOD(
      "%s may grow into idle room. Since disable_preemption covers these jobs, other queues get it back only as containers end."),
  FEWER_MASTERS("Fewer applications run at once in %s, so masters leave room for their tasks."),
  PARALLEL("More applications may run in parallel."),
  HEARTBEAT("A node may get many containers in one heartbeat."),
  FAIR("The jobs in %s share it equally. Their priorities no longer count."),
  LEAST_WORK("Within each queue, the job with the least work left goes first."),
  SCHEDULER(
      "Heddle's scheduler places containers. Its jar, yarn-rm-plugin, must be on the ResourceManager's classpath."),
  MEMORY_ALONE(
      "Vcores no longer count, so a node may be given more than it has. The replay slows no container"
          + " for that: take this only if your nodes' CPUs are idle."),
  EVERY_RESOURCE("Vcores count too, so no queue can take more than its share of them.");

  private final String meaning;

  Lever(String meaning) {
    this.meaning = meaning;
  }

  /** Says what a change of this kind does, and what to beware of. */
  public String meaningFor(String queue) {
    return meaning.replace("%s", queue);
  }

  boolean needsHeddle() {
    return this == LEAST_WORK || this == SCHEDULER;
  }

  /** A refresh of the queues does not read these. */
  boolean needsRestart() {
    return this == SCHEDULER || this == MEMORY_ALONE || this == EVERY_RESOURCE;
  }
}
