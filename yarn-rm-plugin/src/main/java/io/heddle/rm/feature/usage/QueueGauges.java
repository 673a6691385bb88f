package io.heddle.rm.feature.usage;

import io.heddle.rm.history.Present;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.lib.Interns;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** One record of metrics for each leaf queue. A reader gets the latest that was worked out. */
final class QueueGauges {
  private static final class Sums {
    Present present = Present.NONE;
    int waitingApplications;
    long waitingMb;
  }

  private volatile Map<String, Sums> byQueue = Collections.emptyMap();

  void update(Collection<CSQueue> queues, Collection<Account> accounts, long now) {
    Map<String, Sums> fresh = new TreeMap<>();
    for (CSQueue queue : queues) {
      if (queue.getChildQueues() == null) {
        Sums sums = new Sums();
        sums.waitingMb = Math.max(0, queue.getQueueResourceUsage().getAllPending().getMemorySize());
        fresh.put(queue.getQueuePath(), sums);
      }
    }
    for (Account account : accounts) {
      synchronized (account) {
        Sums sums = fresh.get(account.queue());
        if (sums != null) {
          sums.present = sums.present.plus(account.present(now));
          sums.waitingApplications += account.waits.isWaiting() ? 1 : 0;
        }
      }
    }
    byQueue = fresh;
  }

  /** Use that is unknown has no value at all. */
  void addTo(MetricsCollector collector) {
    byQueue.forEach(
        (queue, sums) -> {
          MetricsRecordBuilder record =
              collector
                  .addRecord("HeddleQueue")
                  .setContext("yarn")
                  .tag(Interns.info("Queue", "The queue's path"), queue)
                  .addGauge(
                      Interns.info("AllocatedMB", "Held by containers"), sums.present.allocatedMb)
                  .addGauge(
                      Interns.info("MeasuredMB", "The part whose use is known"),
                      sums.present.measuredMb)
                  .addGauge(Interns.info("WaitingMB", "Asked for and not granted"), sums.waitingMb)
                  .addGauge(
                      Interns.info("WaitingApplications", "Applications with an open ask"),
                      sums.waitingApplications);
          if (sums.present.isMeasured()) {
            record
                .addGauge(Interns.info("UsedMB", "Used of the measured part"), sums.present.usedMb)
                .addGauge(
                    Interns.info("UsedMilliCores", "Processor time that it uses"),
                    sums.present.usedMilliCores);
          }
        });
  }
}
