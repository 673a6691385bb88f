package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Fleet.Host;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** The placement rules that bind a job at this moment, worked out from the manual alone. */
final class Rules {
  private static final int NO_CAP = 1_000_000;

  final int perHost;
  final int perRack;

  private final Stage stage;
  private final Job job;
  private final List<String> required;
  private final List<String> requiredOfMaster;

  Rules(Stage stage, Job job) {
    this.stage = stage;
    this.job = job;
    perHost = values("max-per-host").mapToInt(Integer::parseInt).min().orElse(NO_CAP);
    perRack = values("max-per-rack").mapToInt(Integer::parseInt).min().orElse(NO_CAP);
    required = terms("nodes.require");
    requiredOfMaster = terms("am.nodes.require");
  }

  /** Whether any rule or gang may hold one of its containers back. */
  boolean any() {
    return hasCaps() || !required.isEmpty() || !requiredOfMaster.isEmpty() || job.gang() > 1;
  }

  boolean goesByWork() {
    return values("order").findAny().isPresent();
  }

  boolean hasCaps() {
    return perHost < NO_CAP || perRack < NO_CAP;
  }

  /**
   * Whether a node's attribute meets the rule for the job's master, or for its other containers.
   */
  boolean allow(Host host, boolean master) {
    return (master ? requiredOfMaster : required)
        .stream()
            .allMatch(
                term ->
                    term.contains("!=")
                        ? !term.equals("kind!=" + host.kind)
                        : term.equals("kind=" + host.kind));
  }

  /** How many more containers its cap allows on a host. Negative if it is over that. */
  int leftOnHost(Host host) {
    return perHost - (int) hostsOfTasks().filter(host::equals).count();
  }

  int leftInRack(String rack) {
    return perRack - (int) hostsOfTasks().filter(host -> host.node.rack().equals(rack)).count();
  }

  /** How many more containers its caps allow on all hosts together. */
  int placesLeft() {
    return stage.fleet.hosts().stream()
        .filter(host -> host.node.inScheduler() != null && allow(host, false))
        .collect(
            Collectors.groupingBy(
                host -> host.node.rack(),
                Collectors.summingInt(host -> Math.max(0, leftOnHost(host)))))
        .entrySet()
        .stream()
        .mapToInt(rack -> Math.max(0, Math.min(rack.getValue(), leftInRack(rack.getKey()))))
        .sum();
  }

  /** Whether its rules let it start one more container there. */
  boolean allowAnother(Host host, boolean master) {
    return allow(host, master)
        && (master || (leftOnHost(host) > 0 && leftInRack(host.node.rack()) > 0));
  }

  /** A tag can only shorten what the queue, or the default, allows. */
  Duration gangTimeout() {
    String ofQueue = inherited("gang.timeout");
    Duration most = time(ofQueue.isEmpty() ? "10m" : ofQueue);
    Duration tag = time(job.line.text("heddle.gang.timeout", "24h"));
    return tag.compareTo(most) < 0 ? tag : most;
  }

  private Stream<Host> hostsOfTasks() {
    return job.inScheduler().getLiveContainers().stream()
        .filter(container -> !container.isAMContainer())
        .map(RMContainer::getNodeId)
        .map(stage.fleet::host);
  }

  private List<String> terms(String rule) {
    return values(rule).flatMap(value -> Arrays.stream(value.split("&"))).toList();
  }

  private Stream<String> values(String rule) {
    return Stream.of(inherited(rule), job.line.text("heddle." + rule, ""))
        .filter(value -> stage.setup.isSwitchedOn() && !value.isEmpty() && !value.equals("none"));
  }

  private String inherited(String rule) {
    String leaf = job.queue().getQueuePath();
    for (String queue = leaf; !queue.isEmpty(); queue = Setup.parentOf(queue)) {
      String value = stage.setup.ofQueue(queue, queue.equals(leaf), "heddle." + rule);
      if (!value.isEmpty()) {
        return value;
      }
    }
    return "";
  }

  private static Duration time(String text) {
    return text.endsWith("ms")
        ? Duration.ofMillis(Long.parseLong(text.substring(0, text.length() - 2)))
        : Duration.parse("PT" + text.toUpperCase(Locale.ROOT));
  }
}
