package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.CpuClock;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.jspecify.annotations.Nullable;

/** Steps whose calls run one at a time, on the caller's thread. */
final class DirectSteps extends Steps {
  /** The RM catches up after each slice, so no scheduler gains by batching more than 10 ms. */
  private static final int SLICES = 100;

  private @Nullable Churn churn;

  DirectSteps(BusyCluster cluster) {
    super(cluster);
  }

  /** The cluster must be {@linkplain BusyCluster#preempting preempting}. */
  void startChurn() {
    churn = new Churn(this);
  }

  @Override
  void exchange() {
    int calls = cluster.shape.calls();
    for (int slice = 0; slice < SLICES; slice++) {
      if (churn != null) {
        churn.playPart(SLICES);
      }
      report(slice, SLICES);
      cluster.sim.drain();
      for (int call = calls * slice / SLICES; call < calls * (slice + 1) / SLICES; call++) {
        call(call);
      }
      cluster.sim.drain();
      tally.fullness.addValue(cluster.fullness());
    }
  }

  @Override
  AllocateResponse send(int app, AllocateRequest request) {
    long start = CpuClock.threadNanos();
    AllocateResponse reply = apps.get(app).send(request);
    tally.callNanos.addValue((double) (CpuClock.threadNanos() - start));
    return reply;
  }

  @Override
  public void close() {}
}
