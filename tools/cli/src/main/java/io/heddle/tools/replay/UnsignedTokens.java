package io.heddle.tools.replay;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.Set;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;

/** Gives every container the same empty token. None is launched, and signing is costly. */
final class UnsignedTokens extends RMContainerTokenSecretManager {
  private final Token empty = Token.newInstance(new byte[0], "", new byte[0], "");

  private UnsignedTokens(Configuration conf) {
    super(conf);
    // Its timer for new keys would outlive the cluster.
    stop();
  }

  static void install(SimCluster cluster) {
    UnsignedTokens tokens = new UnsignedTokens(cluster.rm().getConfig());
    ClusterException.attempt(
        "replace the containers' tokens",
        () -> {
          MethodUtils.invokeMethod(
              cluster.context(), true, "setContainerTokenSecretManager", tokens);
          return tokens;
        });
  }

  @Override
  public Token createContainerToken(
      ContainerId id,
      int version,
      NodeId node,
      String user,
      Resource size,
      Priority priority,
      long created,
      LogAggregationContext logs,
      String label,
      ContainerType type,
      ExecutionType execution,
      long request,
      Set<String> tags) {
    return empty;
  }
}
