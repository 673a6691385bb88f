package io.heddle.am;

import java.io.IOException;
import java.io.UncheckedIOException;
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
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads nodes and the application's queue from the ResourceManager's client service. */
final class YarnNodeSource implements NodeSource {
  private static final Logger LOG = LoggerFactory.getLogger(YarnNodeSource.class);

  private final YarnClient client;
  private final UserGroupInformation user;
  private final @Nullable ApplicationAttemptId attempt;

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
      // With a timeline service, the client adds those that have ended.
      return Optional.of(
          client.getContainers(attempt).stream()
              .filter(report -> report.getContainerState() != ContainerState.COMPLETE)
              .map(ContainerReport::getContainerId)
              .collect(Collectors.toSet()));
    } catch (YarnException e) {
      LOG.debug("No containers of {}; going by their nodes alone", attempt, e);
      return Optional.empty();
    }
  }

  /** Only a new application's id comes with the maximum allocation. */
  @Override
  public Optional<Resource> maximumAllocation() throws IOException, YarnException {
    return Optional.ofNullable(
        client.createApplication().getNewApplicationResponse().getMaximumResourceCapability());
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
