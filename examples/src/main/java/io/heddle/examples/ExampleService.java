package io.heddle.examples;

import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;

/**
 * Keeps a shell command running until the application is killed: {@code ExampleService [--servers
 * N|MIN:MAX] COMMAND...}.
 *
 * <p>By default it runs on every host, also those that join or come back. With {@code --servers},
 * each server has a host and a {@code RANK} of its own, and goes back to that host after a failure.
 * When its host drains or it is to be preempted, a successor is launched before it is stopped.
 *
 * <p>A server that keeps failing is started ever more slowly, and a later attempt adopts all that
 * run.
 */
public final class ExampleService {
  private static final Resource SIZE = Resource.newInstance(128, 1);

  private ExampleService() {}

  public static void main(String[] args) throws Exception {
    boolean counted = args.length > 0 && args[0].equals("--servers");
    if (counted ? args.length < 3 || !Counts.isValid(args[1]) : args.length == 0) {
      throw new IllegalArgumentException("usage: ExampleService [--servers N|MIN:MAX] COMMAND...");
    }
    String command = String.join(" ", Arrays.asList(args).subList(counted ? 2 : 0, args.length));
    GroupSpec spec =
        counted
            ? new Counts(args[1])
                .describe("servers", SIZE)
                .preferPreviousHost()
                .keepTrying()
                .restartOnSuccess()
                .build()
            : GroupSpec.onEveryHost("servers", SIZE).build();
    try (MasterClients clients = new MasterClients()) {
      CommandListener listener =
          counted ? new Servers(clients, command) : new CommandListener(clients, command);
      clients.allocator.request(spec, listener);
      // Only a size or a label that the ResourceManager would refuse fails such a group.
      clients.heartbeatUntil(listener.failure::isDone);
      clients.unregister(
          FinalApplicationStatus.FAILED, listener.failure.join().status().toString());
    }
  }

  /** Tells each server its rank, and moves it before the cluster takes its container. */
  private static final class Servers extends CommandListener {
    Servers(MasterClients clients, String command) {
      super(clients, command);
    }

    @Override
    Map<String, String> environment(ContainerGroup group, Container container) {
      return Collections.singletonMap("RANK", Integer.toString(group.rankOf(container)));
    }

    @Override
    public void onDraining(ContainerGroup group, Container container) {
      group.replace(container.getId());
    }

    @Override
    public void onPreemptionWarning(ContainerGroup group, Container container) {
      group.replace(container.getId());
    }
  }
}
