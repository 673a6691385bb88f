package io.heddle.tools.cluster.sim;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.AllocateRequestPBImpl;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Hadoop's own client, counting what passes between it and the RM. */
public final class MeteredClient extends AMRMClientImpl<ContainerRequest> {
  private final AtomicInteger heartbeats = new AtomicInteger();
  private final AtomicInteger asks = new AtomicInteger();
  private final AtomicInteger grants = new AtomicInteger();
  private final AtomicInteger largestMessage = new AtomicInteger();
  private final AtomicInteger releases = new AtomicInteger();

  @Override
  protected void serviceStart() throws Exception {
    super.serviceStart();
    rmClient = new Meter(rmClient);
  }

  public int heartbeats() {
    return heartbeats.get();
  }

  /** The resource requests sent, withdrawals included. */
  public int asks() {
    return asks.get();
  }

  public int grants() {
    return grants.get();
  }

  /** The containers released, whether or not a heartbeat has said so yet. */
  public synchronized int releases() {
    return releases.get() + release.size();
  }

  /** The size in bytes of the largest {@code allocate} request. */
  public int largestMessage() {
    return largestMessage.get();
  }

  private final class Meter implements ApplicationMasterProtocol, Closeable {
    private final ApplicationMasterProtocol rm;

    Meter(ApplicationMasterProtocol rm) {
      this.rm = rm;
    }

    @Override
    public AllocateResponse allocate(AllocateRequest request) throws YarnException, IOException {
      asks.addAndGet(request.getAskList().size());
      releases.addAndGet(request.getReleaseList().size());
      int size = ((AllocateRequestPBImpl) request).getProto().getSerializedSize();
      largestMessage.accumulateAndGet(size, Math::max);
      AllocateResponse response = rm.allocate(request);
      heartbeats.incrementAndGet();
      grants.addAndGet(response.getAllocatedContainers().size());
      return response;
    }

    @Override
    public RegisterApplicationMasterResponse registerApplicationMaster(
        RegisterApplicationMasterRequest request) throws YarnException, IOException {
      return rm.registerApplicationMaster(request);
    }

    @Override
    public FinishApplicationMasterResponse finishApplicationMaster(
        FinishApplicationMasterRequest request) throws YarnException, IOException {
      return rm.finishApplicationMaster(request);
    }

    @Override
    public void close() {
      RPC.stopProxy(rm);
    }
  }
}
