package io.heddle.tools.bench.busy;

/**
 * The size of the workload.
 *
 * @param queues how many leaf queues
 * @param calls how many AMs call in one step; they take turns
 */
record Shape(int nodes, int queues, int apps, int calls) {
  int users() {
    return Math.max(1, apps * 3 / 10);
  }

  int finishesPerStep() {
    return nodes / 2;
  }

  /**
   * The same workload with no more than so many nodes. It runs the same code, and starts sooner.
   */
  Shape shrunkTo(int mostNodes) {
    double share = Math.min(1, (double) mostNodes / nodes);
    return new Shape(
        Math.min(nodes, mostNodes),
        Math.min(queues, 100),
        (int) Math.ceil(apps * share),
        (int) Math.ceil(calls * share));
  }
}
