package io.heddle.tools.cluster.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.tools.cluster.ClusterException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** An application on the local cluster, as its client sees it. */
public record LocalApp(LocalCluster cluster, ApplicationId id) {
  private static final Set<YarnApplicationState> ENDED =
      EnumSet.of(
          YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED);

  public static LocalApp submit(LocalCluster cluster, Class<?> master, String... arguments) {
    return submit(cluster, master, List.of(arguments), submission -> {});
  }

  /**
   * Submits an application whose AM, of 512 MB and with one attempt, is the {@code main} of a class
   * of this JVM. A {@code new YarnConfiguration()} there reaches the RM, through the AMRMProxy
   * where its NodeManager runs one, unless it is made to {@link #optOut}. With Kerberos on, it gets
   * an RM delegation token.
   */
  public static LocalApp submit(
      LocalCluster cluster,
      Class<?> master,
      List<String> arguments,
      Consumer<ApplicationSubmissionContext> customise) {
    String command =
        "exec $JAVA_HOME/bin/java -Xmx256m "
            + Stream.concat(Stream.of(master.getName()), arguments.stream())
                .map(LocalApp::quoted)
                .collect(Collectors.joining(" "))
            + " ><LOG_DIR>/stdout 2>&1";
    return ClusterException.attempt(
        "submit " + master.getSimpleName(),
        () -> {
          Path code = Path.of(master.getProtectionDomain().getCodeSource().getLocation().toURI());
          String classpath =
              cluster.classpath() + ":" + code + ":" + Installation.lib() + "/tools/*";
          ApplicationSubmissionContext submission =
              cluster.yarn().createApplication().getApplicationSubmissionContext();
          submission.setApplicationName(master.getSimpleName());
          submission.setResource(Resource.newInstance(512, 1));
          submission.setMaxAppAttempts(1);
          submission.setAMContainerSpec(
              ContainerLaunchContext.newInstance(
                  Map.of(),
                  Map.of("CLASSPATH", classpath, MasterRouting.OPT_IN_VARIABLE, "true"),
                  List.of(command),
                  Map.of(),
                  tokens(cluster),
                  Map.of()));
          customise.accept(submission);
          return new LocalApp(cluster, cluster.yarn().submitApplication(submission));
        });
  }

  /** Makes a submission that of a job which knows nothing of Heddle. */
  public static void optOut(ApplicationSubmissionContext submission) {
    submission.getAMContainerSpec().getEnvironment().remove(MasterRouting.OPT_IN_VARIABLE);
  }

  /** YARN puts the command between double quotes for {@code bash -c}, so there are two layers. */
  private static String quoted(String argument) {
    return ("'" + argument.replace("'", "'\\''") + "'").replaceAll("[\\\\\"$`]", "\\\\$0");
  }

  private static ByteBuffer tokens(LocalCluster cluster) throws IOException, YarnException {
    Credentials credentials = new Credentials();
    if (UserGroupInformation.isSecurityEnabled()) {
      Text renewer = new Text(UserGroupInformation.getCurrentUser().getShortUserName());
      Text service = ClientRMProxy.getRMDelegationTokenService(cluster.conf());
      credentials.addToken(
          service,
          ConverterUtils.convertFromYarn(cluster.yarn().getRMDelegationToken(renewer), service));
    }
    DataOutputBuffer bytes = new DataOutputBuffer();
    credentials.writeTokenStorageToStream(bytes);
    return ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength());
  }

  /** Waits, if need be, until an RM is active. */
  public ApplicationReport report() {
    List<ApplicationReport> answer = new ArrayList<>();
    cluster.await(
        "the report of " + id,
        () -> {
          try {
            return answer.add(cluster.yarn().getApplicationReport(id));
          } catch (IOException noActiveRm) {
            return false;
          }
        });
    return answer.get(0);
  }

  public boolean hasEnded() {
    return ENDED.contains(report().getYarnApplicationState());
  }

  /** Waits for the end, and throws with the diagnostics and the AM's log unless it succeeded. */
  public void awaitSuccess() {
    cluster.await(id + " to end", this::hasEnded);
    ApplicationReport report = report();
    if (report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
      cluster.keepFiles();
      String why = StringUtils.abbreviate(StringUtils.normalizeSpace(report.getDiagnostics()), 500);
      List<Path> logs =
          ranOn().keySet().stream().filter(LocalApp::isMaster).map(this::logs).toList();
      throw new ClusterException(
          "%s (%s) failed: %s; the AM's logs are in %s, the RM's in %s"
              .formatted(report.getName(), id, why, logs, cluster.rm().log()));
    }
  }

  /** Whether a container is the first of its attempt, in which the AM runs. */
  public static boolean isMaster(ContainerId container) {
    return (container.getContainerId() & ContainerId.CONTAINER_ID_BITMASK) == 1;
  }

  /** Each container that a NodeManager has launched so far, with that NodeManager. */
  public Map<ContainerId, Daemon> ranOn() {
    Map<ContainerId, Daemon> ran = new TreeMap<>();
    for (Daemon node : cluster.nodes()) {
      String[] names = logs(node).toFile().list();
      for (String name : names == null ? new String[0] : names) {
        ran.put(ContainerId.fromString(name), node);
      }
    }
    return ran;
  }

  /** The folder of a launched container's logs. */
  public Path logs(ContainerId container) {
    Daemon node = ranOn().get(container);
    if (node == null) {
      throw new ClusterException("No NodeManager has launched " + container);
    }
    return logs(node).resolve(container.toString());
  }

  /** What the AMs of all attempts have printed and logged so far. */
  public String masterOutput() {
    StringBuilder output = new StringBuilder();
    for (ContainerId container : ranOn().keySet()) {
      Path file = logs(container).resolve("stdout");
      if (isMaster(container) && Files.exists(file)) {
        byte[] bytes = ClusterException.attempt("read " + file, () -> Files.readAllBytes(file));
        output.append(new String(bytes, UTF_8));
      }
    }
    return output.toString();
  }

  private Path logs(Daemon node) {
    return node.folder().resolve("userlogs").resolve(id.toString());
  }
}
