package io.heddle.examples;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import java.util.Arrays;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;

/**
 * Runs a shell command once on each of a number of hosts: {@code ExampleMaster WORKERS COMMAND...}.
 *
 * <p>A lost worker is replaced, and a later attempt adopts the running workers.
 */
public final class ExampleMaster {
  private ExampleMaster() {}

  public static void main(String[] args) throws Exception {
    if (args.length < 2 || !args[0].matches("[0-9]{1,5}")) {
      throw new IllegalArgumentException("usage: ExampleMaster WORKERS COMMAND...");
    }
    GroupSpec spec =
        GroupSpec.builder("workers", Integer.parseInt(args[0]), Resource.newInstance(128, 1))
            .maxPerHost(1)
            .build();
    try (MasterClients clients = new MasterClients()) {
      CommandListener listener =
          new CommandListener(
              clients, String.join(" ", Arrays.asList(args).subList(1, args.length)));
      ContainerGroup workers = clients.allocator.request(spec, listener);
      // Each worker that exits with 0 lowers the number wanted.
      clients.heartbeatUntil(() -> workers.status().wanted() == 0 || listener.failure.isDone());
      if (listener.failure.isDone()) {
        clients.unregister(
            FinalApplicationStatus.FAILED, listener.failure.join().status().toString());
      } else {
        clients.unregister(FinalApplicationStatus.SUCCEEDED, "");
      }
    }
  }
}
