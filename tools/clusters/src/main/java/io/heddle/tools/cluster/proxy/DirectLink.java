package io.heddle.tools.cluster.proxy;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.AllocateRequestPBImpl;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.AllocateResponsePBImpl;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.RegisterApplicationMasterRequestPBImpl;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.RegisterApplicationMasterResponsePBImpl;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.DistributedSchedulingAllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.DistributedSchedulingAllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterResponseProto;
import org.apache.hadoop.yarn.server.api.DistributedSchedulingAMProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.DistributedSchedulingAllocateRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.DistributedSchedulingAllocateResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterDistributedSchedulingAMResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.impl.pb.DistributedSchedulingAllocateRequestPBImpl;
import org.apache.hadoop.yarn.server.api.protocolrecords.impl.pb.DistributedSchedulingAllocateResponsePBImpl;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AbstractRequestInterceptor;
import org.apache.hadoop.yarn.server.resourcemanager.ApplicationMasterService;

/**
 * The end of a pipeline. It calls the simulated cluster's ResourceManager on the caller's thread,
 * but turns each message into bytes and back, as RPC would, and meters both.
 */
public final class DirectLink extends AbstractRequestInterceptor {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final SimCluster cluster;
  private final UserGroupInformation identity;
  private long bytes;
  private long rmCpuNanos;

  public DirectLink(SimCluster cluster, SimApp app) {
    this.cluster = cluster;
    this.identity = app.awaitMaster();
  }

  /** The bytes of all allocate requests and responses so far. */
  public long bytes() {
    return bytes;
  }

  /** The CPU time that the ResourceManager has spent in allocate calls so far. */
  public long rmCpuNanos() {
    return rmCpuNanos;
  }

  @Override
  public RegisterApplicationMasterResponse registerApplicationMaster(
      RegisterApplicationMasterRequest request) throws YarnException, IOException {
    RegisterApplicationMasterRequest received =
        new RegisterApplicationMasterRequestPBImpl(
            RegisterApplicationMasterRequestProto.parseFrom(
                ((RegisterApplicationMasterRequestPBImpl) request).getProto().toByteArray()));
    RegisterApplicationMasterResponse response =
        call(() -> service().registerApplicationMaster(received));
    cluster.drain();
    return new RegisterApplicationMasterResponsePBImpl(
        RegisterApplicationMasterResponseProto.parseFrom(
            ((RegisterApplicationMasterResponsePBImpl) response).getProto().toByteArray()));
  }

  @Override
  public AllocateResponse allocate(AllocateRequest request) throws YarnException, IOException {
    byte[] answer =
        exchange(
            ((AllocateRequestPBImpl) request).getProto(),
            sent -> {
              AllocateRequest received =
                  new AllocateRequestPBImpl(AllocateRequestProto.parseFrom(sent));
              return ((AllocateResponsePBImpl) service().allocate(received)).getProto();
            });
    return new AllocateResponsePBImpl(AllocateResponseProto.parseFrom(answer));
  }

  @Override
  public FinishApplicationMasterResponse finishApplicationMaster(
      FinishApplicationMasterRequest request) throws YarnException, IOException {
    return call(() -> service().finishApplicationMaster(request));
  }

  @Override
  public RegisterDistributedSchedulingAMResponse registerApplicationMasterForDistributedScheduling(
      RegisterApplicationMasterRequest request) throws YarnException, IOException {
    return call(() -> distributed().registerApplicationMasterForDistributedScheduling(request));
  }

  @Override
  public DistributedSchedulingAllocateResponse allocateForDistributedScheduling(
      DistributedSchedulingAllocateRequest request) throws YarnException, IOException {
    byte[] answer =
        exchange(
            ((DistributedSchedulingAllocateRequestPBImpl) request).getProto(),
            sent -> {
              DistributedSchedulingAllocateRequest received =
                  new DistributedSchedulingAllocateRequestPBImpl(
                      DistributedSchedulingAllocateRequestProto.parseFrom(sent));
              return ((DistributedSchedulingAllocateResponsePBImpl)
                      distributed().allocateForDistributedScheduling(received))
                  .getProto();
            });
    return new DistributedSchedulingAllocateResponsePBImpl(
        DistributedSchedulingAllocateResponseProto.parseFrom(answer));
  }

  private interface Handler {
    Message handle(byte[] request) throws YarnException, IOException;
  }

  private byte[] exchange(Message request, Handler handler) throws YarnException, IOException {
    byte[] sent = request.toByteArray();
    long start = THREADS.getCurrentThreadCpuTime();
    byte[] answer = call(() -> handler.handle(sent).toByteArray());
    rmCpuNanos += THREADS.getCurrentThreadCpuTime() - start;
    bytes += sent.length + answer.length;
    return answer;
  }

  private ApplicationMasterService service() {
    return cluster.rm().getApplicationMasterService();
  }

  private DistributedSchedulingAMProtocol distributed() {
    return (DistributedSchedulingAMProtocol) service();
  }

  private <T> T call(PrivilegedExceptionAction<T> action) throws YarnException, IOException {
    try {
      return identity.doAs(action);
    } catch (UndeclaredThrowableException e) {
      if (e.getCause() instanceof YarnException refusal) {
        throw refusal;
      }
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }
}
