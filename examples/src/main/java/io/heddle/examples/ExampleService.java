package io.heddle.examples;

import io.heddle.am.GroupSpec;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;

/**
 * Keeps a shell command running on every host, until the application is killed: {@code
 * ExampleService COMMAND...}.
 *
 * <p>A host that joins or comes back gets the command too. One that keeps failing is started ever
 * more slowly, and a later attempt adopts all that run.
 */
public final class ExampleService {
  private ExampleService() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      throw new IllegalArgumentException("usage: ExampleService COMMAND...");
    }
    GroupSpec spec = GroupSpec.onEveryHost("servers", Resource.newInstance(128, 1)).build();
    try (MasterClients clients = new MasterClients()) {
      CommandListener listener = new CommandListener(clients, String.join(" ", args));
      clients.allocator.request(spec, listener);
      // Only a size or a label that the ResourceManager would refuse fails such a group.
      clients.heartbeatUntil(listener.failure::isDone);
      clients.unregister(
          FinalApplicationStatus.FAILED, listener.failure.join().status().toString());
    }
  }
}
