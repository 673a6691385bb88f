package io.heddle.tools.jobs;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/**
 * A container that ran, and who put it there, as the cluster's own logs tell it.
 *
 * @param policy the policy by which HeddleScheduler placed it, if it did
 * @param byAllocator whether the allocator handed it to the example AM
 */
public record Placement(
    ContainerId id,
    String role,
    String host,
    boolean opportunistic,
    @Nullable String policy,
    boolean byAllocator) {
  /** The interceptor numbers its containers from here, far above the ResourceManager's. */
  private static final long INTERCEPTOR_IDS = 1L << 39;

  /** Reads back every container of an application that a NodeManager has launched. */
  public static List<Placement> of(LocalApp app) {
    String rmLog = app.cluster().rms().stream().map(Daemon::logText).collect(Collectors.joining());
    Map<ContainerId, Daemon> ranOn = app.ranOn();
    String masterLog = app.masterOutput() + mapReduceLog(app, ranOn);
    List<Placement> placements = new ArrayList<>();
    ranOn.forEach(
        (id, node) ->
            placements.add(
                new Placement(
                    id,
                    role(id, masterLog),
                    node.name(),
                    node.logText().contains("Opportunistic container " + id + " "),
                    find("Placed " + id + " on \\S+ policy=(\\S+)", rmLog),
                    masterLog.contains("Started " + id + " on "))));
    return placements;
  }

  public boolean byScheduler() {
    return policy != null;
  }

  public boolean byInterceptor() {
    return isMinted(id);
  }

  /** Whether an id is one of yarn-nm-interceptor's. */
  public static boolean isMinted(ContainerId id) {
    return (id.getContainerId() & INTERCEPTOR_IDS) != 0;
  }

  public String placedBy() {
    String placer = "stock YARN";
    if (byInterceptor()) {
      placer = "yarn-nm-interceptor";
    } else if (byScheduler()) {
      placer = "yarn-rm-plugin (" + policy + ")";
    }
    return byAllocator ? placer + ", for yarn-am-allocator" : placer;
  }

  private static String role(ContainerId id, String masterLog) {
    if (LocalApp.isMaster(id)) {
      return "AM";
    }
    String task = find("Assigned container " + id + " to attempt_\\d+_\\d+_([mr])_", masterLog);
    if (task == null) {
      return "worker";
    }
    return task.equals("m") ? "map" : "reduce";
  }

  private static String mapReduceLog(LocalApp app, Map<ContainerId, Daemon> ranOn) {
    StringBuilder text = new StringBuilder();
    for (ContainerId id : ranOn.keySet()) {
      Path log = app.logs(id).resolve("syslog");
      if (LocalApp.isMaster(id) && Files.exists(log)) {
        text.append(ClusterException.attempt("read " + log, () -> Files.readString(log)));
      }
    }
    return text.toString();
  }

  private static @Nullable String find(String regex, String text) {
    Matcher matcher = Pattern.compile(regex).matcher(text);
    return matcher.find() ? matcher.group(1) : null;
  }
}
