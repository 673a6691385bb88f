package io.heddle.tools.bench.faults;

/** What goes wrong. */
enum Fault {
  RM_RESTART("kill -9 both RMs, restart them"),
  RM_FAILOVER("kill -9 the active RM; the other takes over"),
  RM_FREEZE("freeze the active RM for 3 to 6 s"),
  MASTER_NM("kill -9 the AM's NM, restart it"),
  WORKER_NM("kill -9 a worker's NM, restart it"),
  MASTER("kill -9 the AM"),
  SECOND_ATTEMPT("kill -9 the AM, then the NM of its next attempt"),
  UPGRADE("restart each daemon on the earlier release, then on this one"),
  DECOMMISSION("decommission a worker's node"),
  RELEASE("release launched opportunistic containers"),
  FULL_NODE("kill -9 a full NM that has a queue, restart it"),
  PREEMPTION("preempt a queue that has opportunistic containers"),
  DEVICES("ask for all GPUs, as opportunistic and as guaranteed"),
  STORE("roll back and install again, with a leveldb store");

  final String description;

  Fault(String description) {
    this.description = description;
  }

  /** Whether it is one of the {@link Saboteur}'s. The others are {@link Hazards}. */
  boolean strikesDaemons() {
    return compareTo(RELEASE) < 0;
  }

  boolean hasTezJob() {
    return this == WORKER_NM || this == UPGRADE;
  }

  boolean killsMaster() {
    return this == MASTER || this == SECOND_ATTEMPT;
  }
}
