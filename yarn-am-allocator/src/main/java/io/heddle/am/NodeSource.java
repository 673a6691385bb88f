package io.heddle.am;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Tells an allocator what nodes the cluster has.
 *
 * <p>It is called from one thread of the allocator's, only while a group waits or is on every host.
 * A call may block or throw: deadlines still hold, and the allocator tries again.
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
   * resources. Only running nodes are used.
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
}
