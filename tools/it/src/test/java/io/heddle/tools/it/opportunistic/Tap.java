package io.heddle.tools.it.opportunistic;

import java.io.IOException;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AbstractRequestInterceptor;

/** Another interceptor in the pipeline, which watches calls and can spoil them. */
final class Tap extends AbstractRequestInterceptor {
  UnaryOperator<AllocateRequest> edit = request -> request;
  boolean loseNextRequest;
  boolean loseNextResponse;
  AllocateRequest lastRequest;
  boolean recovered;
  boolean shutDown;

  @Override
  public RegisterApplicationMasterResponse registerApplicationMaster(
      RegisterApplicationMasterRequest request) throws YarnException, IOException {
    return getNextInterceptor().registerApplicationMaster(request);
  }

  @Override
  public AllocateResponse allocate(AllocateRequest request) throws YarnException, IOException {
    lastRequest = request;
    if (loseNextRequest) {
      loseNextRequest = false;
      throw new IOException("request lost");
    }
    AllocateResponse response = getNextInterceptor().allocate(edit.apply(request));
    if (loseNextResponse) {
      loseNextResponse = false;
      throw new IOException("response lost");
    }
    return response;
  }

  @Override
  public FinishApplicationMasterResponse finishApplicationMaster(
      FinishApplicationMasterRequest request) throws YarnException, IOException {
    return getNextInterceptor().finishApplicationMaster(request);
  }

  @Override
  public void recover(Map<String, byte[]> entries) {
    recovered = true;
    super.recover(entries);
  }

  @Override
  public void shutdown() {
    shutDown = true;
    super.shutdown();
  }
}
