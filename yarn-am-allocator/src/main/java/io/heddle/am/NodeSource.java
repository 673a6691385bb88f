package io.heddle.am;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Tells an allocator what nodes the cluster has.
 *
 * <p>It is called from one thread of the allocator's, while a group waits or is on every host, and
 * now and then while any has containers. A call may block or throw: deadlines still hold, and the
 * allocator tries again.
 */
@InterfaceAudience.Public
@FunctionalInterface
public interface NodeSource {
  /**
   * Returns the usual source, which asks the ResourceManager. Call it as the user who started the
   * client. With Kerberos on, that user needs a ticket or a ResourceManager delegation token.
   *
   * @param client a started client, which the caller stops
   */
  static NodeSource of(YarnClient client) {
    return new YarnNodeSource(client);
  }

  /**
   * Returns the nodes as they are now, each with its id, state, rack, label, capability and used
   * resources. Only running nodes are used. List decommissioning ones and give nodes' attributes,
   * so that listeners hear of hosts that are draining.
   *
   * @throws IOException if the nodes cannot be read now
   * @throws YarnException if the ResourceManager refuses
   */
  List<NodeReport> nodes() throws IOException, YarnException;

  /**
   * Returns the application's queue, of which only the accessible labels and the default label are
   * read. Without it, a label that the queue may not use cannot be caught before it is sent, and a
   * group that names no label uses the nodes that have none.
   *
   * @param name the queue named in the application's registration
   * @throws IOException if the queue cannot be read now
   * @throws YarnException if the ResourceManager refuses
   */
  default Optional<QueueInfo> queue(String name) throws IOException, YarnException {
    return Optional.empty();
  }

  /**
   * Returns all containers that the ResourceManager has for the application. Without them, a
   * container whose end is never reported is not found lost.
   *
   * @throws IOException if they cannot be read now
   * @throws YarnException if the ResourceManager refuses
   */
  default Optional<Set<ContainerId>> containers() throws IOException, YarnException {
    return Optional.empty();
  }

  /**
   * Returns the largest size that the application's queue allows now. It is called only for a group
   * that is above the registration's maximum, which without it is never asked for. Return nothing
   * if in doubt, since one request that is too large fails a whole heartbeat.
   *
   * @param queue the queue named in the application's registration; empty for the whole cluster
   * @throws IOException if it cannot be read now
   * @throws YarnException if the ResourceManager refuses
   */
  default Optional<Resource> maximumAllocation(String queue) throws IOException, YarnException {
    return Optional.empty();
  }

  /**
   * Returns the application's tags, of which only {@code heddle.gang} is read.
   *
   * @throws IOException if they cannot be read now
   * @throws YarnException if the ResourceManager refuses
   */
  default Set<String> tags() throws IOException, YarnException {
    return Collections.emptySet();
  }
}
