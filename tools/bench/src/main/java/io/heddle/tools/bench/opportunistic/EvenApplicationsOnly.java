package io.heddle.tools.bench.opportunistic;

import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceContext;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Lets one ResourceManager stand for both: odd-numbered applications bypass the processor. */
public final class EvenApplicationsOnly implements ApplicationMasterServiceProcessor {
  private final OpportunisticProcessor heddle = new OpportunisticProcessor();
  private ApplicationMasterServiceProcessor plain = heddle;

  /** Starts such a ResourceManager. */
  static SimCluster startCluster() {
    return SimCluster.builder(Scheme.INTERCEPTOR)
        .set(
            YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
            EvenApplicationsOnly.class.getName())
        .start();
  }

  @Override
  public void init(
      ApplicationMasterServiceContext context, ApplicationMasterServiceProcessor next) {
    heddle.init(context, next);
    plain = next;
  }

  @Override
  public void registerApplicationMaster(
      ApplicationAttemptId id,
      RegisterApplicationMasterRequest request,
      RegisterApplicationMasterResponse response)
      throws IOException, YarnException {
    of(id).registerApplicationMaster(id, request, response);
  }

  @Override
  public void allocate(ApplicationAttemptId id, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    of(id).allocate(id, request, response);
  }

  @Override
  public void finishApplicationMaster(
      ApplicationAttemptId id,
      FinishApplicationMasterRequest request,
      FinishApplicationMasterResponse response) {
    of(id).finishApplicationMaster(id, request, response);
  }

  private ApplicationMasterServiceProcessor of(ApplicationAttemptId id) {
    return id.getApplicationId().getId() % 2 == 0 ? heddle : plain;
  }
}
