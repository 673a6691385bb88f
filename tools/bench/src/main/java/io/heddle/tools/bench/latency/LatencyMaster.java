package io.heddle.tools.bench.latency;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** An AM that asks for one container at a time, and prints how long each took to arrive. */
public final class LatencyMaster {
  static final String SAMPLE = "ask-to-grant-micros=";

  /** Far more eager than real AMs, which poll every second or so: this favours stock. */
  static final long POLL_MILLIS = 1;

  /** One heartbeat interval, so that asks fall evenly between heartbeats. */
  private static final int LONGEST_PAUSE_MILLIS = 1000;

  private LatencyMaster() {}

  /** Takes the number of asks that warm the JVMs up, and the number to measure. */
  public static void main(String[] args) throws Exception {
    try (AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient()) {
      rm.init(new YarnConfiguration());
      rm.start();
      rm.registerApplicationMaster("", 0, "");
      for (int call = Integer.parseInt(args[0]); call > 0; call--) {
        warmUp(rm);
      }
      Random dice = new Random(1);
      for (int sample = Integer.parseInt(args[1]); sample > 0; sample--) {
        // Without a pause, each ask would follow the heartbeat that granted the one before.
        Thread.sleep(dice.nextInt(LONGEST_PAUSE_MILLIS));
        System.out.println(SAMPLE + TimeUnit.NANOSECONDS.toMicros(askToGrant(rm, sample)));
      }
      rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    }
  }

  /** Asks and withdraws without waiting, so that every scheduler gets the same number of calls. */
  private static void warmUp(AMRMClient<ContainerRequest> rm) throws IOException, YarnException {
    ContainerRequest request = request(0);
    rm.addContainerRequest(request);
    rm.allocate(0)
        .getAllocatedContainers()
        .forEach(one -> rm.releaseAssignedContainer(one.getId()));
    rm.removeContainerRequest(request);
    rm.allocate(0)
        .getAllocatedContainers()
        .forEach(one -> rm.releaseAssignedContainer(one.getId()));
  }

  private static long askToGrant(AMRMClient<ContainerRequest> rm, long id)
      throws IOException, YarnException, InterruptedException {
    ContainerRequest request = request(id);
    long start = System.nanoTime();
    rm.addContainerRequest(request);
    while (true) {
      List<Container> granted = rm.allocate(0).getAllocatedContainers();
      long took = System.nanoTime() - start;
      granted.forEach(one -> rm.releaseAssignedContainer(one.getId()));
      if (granted.stream().anyMatch(one -> one.getAllocationRequestId() == id)) {
        rm.removeContainerRequest(request);
        rm.allocate(0);
        return took;
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static ContainerRequest request(long id) {
    return new ContainerRequest(
        Resource.newInstance(128, 1), null, null, Priority.newInstance(1), id);
  }
}
