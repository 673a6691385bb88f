package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Containers that a job wants and does not have.
 *
 * @param ask null for its master's container
 * @param size as the scheduler rounds it
 * @param together how many must come at once, which is 1 unless they are a gang
 * @param first whether the job has no other ask that goes before this one
 */
record Wait(Job job, @Nullable Ask ask, Resource size, String label, int together, boolean first) {

  static List<Wait> all(Stage stage) {
    List<Wait> waits = new ArrayList<>();
    for (Job job : stage.liveJobs()) {
      if (job.isRegistered()) {
        List<Ask> open =
            job.asks().stream()
                .filter(ask -> ask.missing() > 0 && !ask.changed && job.mayState(ask))
                .sorted(Comparator.comparingInt(ask -> ask.priority))
                .toList();
        for (Ask ask : open) {
          int together = job.held().isEmpty() ? Math.min(job.gang(), ask.missing()) : 1;
          // A gang of several shapes is more than the checks can count.
          boolean first = ask.equals(open.get(0)) && (job.gang() == 1 || job.asks().size() == 1);
          waits.add(new Wait(job, ask, rounded(stage, ask.size), ask.label, together, first));
        }
      } else if (job.line.has("am") && job.inScheduler().isWaitingForAMContainer()) {
        Resource size = Resource.newInstance(job.line.number("am", 0), 1);
        waits.add(new Wait(job, null, rounded(stage, size), "", 1, true));
      }
    }
    return waits;
  }

  boolean isMaster() {
    return ask == null;
  }

  /** The id under which the ledger lists its grants. */
  int id() {
    return ask == null ? Ledger.MASTER : ask.id;
  }

  @Override
  public String toString() {
    String what = together > 1 ? "gang of " + together : "ask " + id();
    return job.name + "'s " + (isMaster() ? "master" : what) + " of " + size;
  }

  private static Resource rounded(Stage stage, Resource size) {
    CapacityScheduler scheduler = stage.scheduler();
    return scheduler.getNormalizedResource(size, scheduler.getMaximumResourceCapability());
  }
}
