package io.heddle.tools.cluster.proxy;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyService;
import org.apache.hadoop.yarn.server.utils.YarnServerSecurityUtils;
import org.apache.hadoop.yarn.util.Records;

/**
 * Hadoop's own AMRMProxy service in this JVM, between an AM and the simulated cluster, over RPC.
 */
public final class RpcProxy implements AutoCloseable {
  private final AMRMProxyService service;
  private final YarnConfiguration clientConf;
  private final UserGroupInformation identity;

  /** Starts a proxy with the pipeline that {@code conf} names, and the AM of {@code app} on it. */
  public RpcProxy(SimCluster cluster, YarnConfiguration conf, SimApp app)
      throws IOException, YarnException {
    String address = "127.0.0.1:" + Loopback.freePort();
    conf.set(YarnConfiguration.AMRM_PROXY_ADDRESS, address);
    service = new AMRMProxyService(new SimProxy(cluster, conf).context(), new AsyncDispatcher());
    service.init(conf);
    service.start();

    // A NodeManager shows the proxy each AM's launch, and the proxy swaps the AM's token.
    StartContainerRequest launch = launchOf(cluster, app);
    service.processApplicationStartRequest(launch);
    clientConf = cluster.conf();
    clientConf.set(YarnConfiguration.RM_SCHEDULER_ADDRESS, address);
    identity = UserGroupInformation.createRemoteUser(app.attemptId().toString());
    for (Token<?> token :
        YarnServerSecurityUtils.parseCredentials(launch.getContainerLaunchContext())
            .getAllTokens()) {
      token.setService(ClientRMProxy.getAMRMTokenService(clientConf));
      identity.addToken(token);
    }
  }

  private static StartContainerRequest launchOf(SimCluster cluster, SimApp app) throws IOException {
    Credentials credentials = new Credentials();
    for (Token<?> token : app.awaitMaster().getTokens()) {
      credentials.addToken(token.getService(), token);
    }
    DataOutputBuffer bytes = new DataOutputBuffer();
    credentials.writeTokenStorageToStream(bytes);
    ContainerLaunchContext launch = Records.newRecord(ContainerLaunchContext.class);
    launch.setTokens(ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength()));
    return StartContainerRequest.newInstance(
        launch,
        cluster
            .context()
            .getContainerTokenSecretManager()
            .createContainerToken(
                ContainerId.newContainerId(app.attemptId(), 1),
                0,
                NodeId.newInstance("127.0.0.1", SimCluster.NODE_PORT),
                app.rmApp().getUser(),
                Resource.newInstance(1024, 1),
                Priority.newInstance(0),
                0));
  }

  /** The configuration with which a client reaches the proxy. */
  public YarnConfiguration clientConf() {
    return clientConf;
  }

  /** Runs an action with the AM's token. */
  public <T> T asMaster(PrivilegedExceptionAction<T> action) {
    return ClusterException.attempt("act as the AM", () -> identity.doAs(action));
  }

  public Master connect() {
    return new Master(
        asMaster(() -> ClientRMProxy.createRMProxy(clientConf, ApplicationMasterProtocol.class)));
  }

  @Override
  public void close() {
    service.stop();
  }
}
