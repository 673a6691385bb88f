package io.heddle.am;

import io.heddle.am.internal.model.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads nodes and the application's queue from the ResourceManager's client service. */
final class YarnNodeSource implements NodeSource {
  private static final Logger LOG = LoggerFactory.getLogger(YarnNodeSource.class);

  private final YarnClient client;
  private final UserGroupInformation user;
  private final @Nullable ApplicationAttemptId attempt;
  private @Nullable ApplicationClientProtocol rm;
  private @Nullable Resource queueMaximum;
  private List<Object> queueMaximumHoldsFor = Collections.emptyList();

  YarnNodeSource(YarnClient client) {
    this.client = Objects.requireNonNull(client, "client");
    try {
      this.user = UserGroupInformation.getCurrentUser();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot tell the current user", e);
    }
    this.attempt = attemptOf(user);
  }

  @Override
  public List<NodeReport> nodes() throws IOException, YarnException {
    checkCredentials();
    return client.getNodeReports(NodeState.RUNNING, NodeState.DECOMMISSIONING);
  }

  @Override
  public Optional<Set<ContainerId>> containers() throws IOException {
    if (attempt == null) {
      return Optional.empty();
    }
    try {
      // The client would wait for a timeline server, and add every container that it ever saw.
      return Optional.of(
          rm().getContainers(GetContainersRequest.newInstance(attempt)).getContainerList().stream()
              .map(ContainerReport::getContainerId)
              .collect(Collectors.toSet()));
    } catch (YarnException e) {
      LOG.debug("No containers of {}; going by their nodes alone", attempt, e);
      return Optional.empty();
    }
  }

  /**
   * A new application's id comes with the cluster's maximum, and a queue's moves only with that.
   */
  @Override
  public synchronized Optional<Resource> maximumAllocation(String name)
      throws IOException, YarnException {
    GetNewApplicationResponse fresh = client.createApplication().getNewApplicationResponse();
    Resource ofCluster = fresh.getMaximumResourceCapability();
    if (name.isEmpty()) {
      return Optional.ofNullable(ofCluster);
    }
    ApplicationReport report = report();
    String queue = report == null ? name : report.getQueue();
    List<Object> circumstances = Arrays.asList(queue, ofCluster);
    if (queueMaximum == null || !circumstances.equals(queueMaximumHoldsFor)) {
      queueMaximum = maximumOf(queue, fresh.getApplicationId(), report);
      queueMaximumHoldsFor = circumstances;
    }
    return Optional.ofNullable(queueMaximum);
  }

  /**
   * After the registration, the RM names a queue's maximum only when it refuses something larger. A
   * refused heartbeat could end the master, so this offers an application that no queue can take.
   * The RM refuses that before it stores anything.
   */
  private @Nullable Resource maximumOf(
      String queue, ApplicationId unused, @Nullable ApplicationReport own) {
    ApplicationSubmissionContext tooLarge = Records.newRecord(ApplicationSubmissionContext.class);
    tooLarge.setApplicationId(unused);
    tooLarge.setQueue(queue);
    tooLarge.setResource(Resource.newInstance(Long.MAX_VALUE, 1));
    tooLarge.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    if (own != null) {
      // Placement rules may go by these.
      tooLarge.setApplicationName(own.getName());
      tooLarge.setApplicationTags(own.getApplicationTags());
    }
    try {
      rm().submitApplication(SubmitApplicationRequest.newInstance(tooLarge));
      return null;
    } catch (IOException | YarnException e) {
      LOG.debug("Asked for the maximum allocation of queue {}", queue, e);
      Refusal refusal = Refusal.in(e);
      return refusal == null ? null : refusal.maximum();
    }
  }

  /** For calls that the client would take to other servers too. An idle connection ends itself. */
  private synchronized ApplicationClientProtocol rm() throws IOException {
    if (rm == null) {
      PrivilegedExceptionAction<ApplicationClientProtocol> connect =
          () -> ClientRMProxy.createRMProxy(client.getConfig(), ApplicationClientProtocol.class);
      try {
        rm = user.doAs(connect);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException("interrupted while connecting to the ResourceManager", e);
      }
    }
    return rm;
  }

  @Override
  public Set<String> tags() throws IOException {
    checkCredentials();
    ApplicationReport report = report();
    return report == null ? Collections.emptySet() : report.getApplicationTags();
  }

  /** The label that the application was submitted with takes the place of the queue's default. */
  @Override
  public Optional<QueueInfo> queue(String name) throws IOException, YarnException {
    checkCredentials();
    ApplicationReport report = report();
    String current = report == null ? name : report.getQueue();
    QueueInfo queue = current.isEmpty() ? null : client.getQueueInfo(current);
    String label = report == null ? null : report.getAppNodeLabelExpression();
    if (queue != null && label != null && !label.equals(NodeLabel.NODE_LABEL_EXPRESSION_NOT_SET)) {
      queue.setDefaultNodeLabelExpression(
          label.equals(NodeLabel.DEFAULT_NODE_LABEL_PARTITION) ? "" : label);
    }
    return Optional.ofNullable(queue);
  }

  /** Without credentials, Hadoop's client retries for a quarter of an hour and says nothing. */
  private void checkCredentials() throws IOException {
    if (UserGroupInformation.isSecurityEnabled()
        && !canAuthenticate(user)
        && !canAuthenticate(UserGroupInformation.getLoginUser())) {
      throw new AccessControlException(user.getUserName() + " has no credentials");
    }
  }

  private static boolean canAuthenticate(UserGroupInformation user) {
    UserGroupInformation real = user.getRealUser() == null ? user : user.getRealUser();
    return real.hasKerberosCredentials()
        || user.getTokens().stream()
            .anyMatch(token -> token.getKind().equals(RMDelegationTokenIdentifier.KIND_NAME));
  }

  private @Nullable ApplicationReport report() throws IOException {
    try {
      return attempt == null ? null : client.getApplicationReport(attempt.getApplicationId());
    } catch (YarnException e) {
      LOG.debug("No report of {}; going by its queue alone", attempt, e);
      return null;
    }
  }

  /** Hadoop's clients do not say which application they serve, but the master's token does. */
  private static @Nullable ApplicationAttemptId attemptOf(UserGroupInformation user) {
    try {
      for (Token<? extends TokenIdentifier> token : user.getTokens()) {
        TokenIdentifier identifier =
            token.getKind().equals(AMRMTokenIdentifier.KIND_NAME) ? token.decodeIdentifier() : null;
        if (identifier instanceof AMRMTokenIdentifier) {
          return ((AMRMTokenIdentifier) identifier).getApplicationAttemptId();
        }
      }
    } catch (IOException e) {
      LOG.debug("The application's id is unknown; going by its queue alone", e);
    }
    return null;
  }
}
