package io.heddle.tools.bench.packing;

import io.heddle.tools.replay.Outcome;
import io.heddle.tools.workload.Workload;

/**
 * How well one run packed.
 *
 * @param allocated the share of the measured type that is allocated at the end
 * @param atFirstRefusal that share at the first refusal, or at the end if nothing was refused
 * @param hostsAtHalfDemand the hosts in use once half of the measured type has been asked for
 */
record Packing(double allocated, double atFirstRefusal, int hostsAtHalfDemand) {
  static Packing of(Workload workload, Outcome outcome, String type) {
    double capacity = (double) workload.capacity().get(type);
    int count = workload.requests().size();
    int half = 0;
    for (long demand = 0; half < count && demand < capacity / 2; half++) {
      demand += workload.requests().get(half).size().get(type);
    }
    return new Packing(
        outcome.tally().used().get(type) / capacity,
        outcome.after(outcome.firstRefusal().orElse(count)).used().get(type) / capacity,
        outcome.after(half).hostsInUse());
  }
}
