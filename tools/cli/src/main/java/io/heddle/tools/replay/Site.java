package io.heddle.tools.replay;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICIES;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS;

import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.feature.lending.LendingSettings;
import io.heddle.rm.settings.Problem;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/**
 * A cluster to replay a history on.
 *
 * @param settings its queues, limits, policies and rules
 * @param queues what the scheduler calls those of the history's queues that it knows by other names
 * @param autoscaling if present, each node is a host, and they are the most that can be had
 */
public record Site(
    List<Node> nodes,
    Map<String, String> settings,
    Map<String, String> queues,
    Optional<Autoscaling> autoscaling) {
  private static final String ENABLED = "heddle.scheduler.enabled";
  private static final String ROOT_RULE = PREFIX + "root.heddle.policy";
  private static final String ROOT_KEY = PREFIX + "root.multi-node-sorting.policy";
  private static final String DOMINANT = DominantResourceCalculator.class.getName();

  /** A cluster whose hosts are always there. */
  public Site(List<Node> nodes, Map<String, String> settings, Map<String, String> queues) {
    this(nodes, settings, queues, Optional.empty());
  }

  /** Returns a cluster whose queues have equal shares, and may each use all of it. */
  public static Site withEqualQueues(List<Node> nodes, List<String> names) {
    Map<String, String> settings = new HashMap<>();
    Map<String, String> queues = new LinkedHashMap<>();
    for (String name : names) {
      // A history's names need not be ones that Hadoop takes.
      String queue = "q" + queues.size();
      queues.put(name, queue);
      settings.put(PREFIX + "root." + queue + ".capacity", "" + 100.0 / names.size());
      settings.put(PREFIX + "root." + queue + ".user-limit-factor", "" + 2 * names.size());
    }
    settings.put(PREFIX + "root.queues", String.join(",", queues.values()));
    settings.put(PREFIX + "maximum-am-resource-percent", "100");
    settings.put(RESOURCE_CALCULATOR_CLASS, DOMINANT);
    settings.put(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, "1");
    return new Site(nodes, settings, queues);
  }

  public Site withNodes(List<Node> others) {
    return new Site(others, settings, queues, autoscaling);
  }

  /** Returns a part of this cluster, with one host of each size and then about the mix of all. */
  public Site withHosts(int count) {
    Set<String> kept = new HashSet<>(FewestNodes.inOrderOfKeeping(nodes).subList(0, count));
    return withNodes(nodes.stream().filter(node -> kept.contains(node.host())).toList());
  }

  public Site withAutoscaling(Autoscaling terms) {
    return new Site(Node.oneForEachHost(nodes), settings, queues, Optional.of(terms));
  }

  /** Replaces all settings. */
  public Site withSettings(Map<String, String> others) {
    return new Site(nodes, others, queues, autoscaling);
  }

  public Site with(Map<String, String> changes) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.putAll(changes);
    return withSettings(changed);
  }

  /** Says whether Heddle's schemes place containers in lent room. */
  public boolean lends() {
    return new LendingSettings(heddleSettings(new ArrayList<>())).lends;
  }

  /** Reads the scheduler's settings, and adds whatever is wrong with them to a list. */
  public SchedulerSettings heddleSettings(List<Problem> problems) {
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    settings.forEach(conf::set);
    return new SchedulerSettings(conf, HeddleSchema.ALL, problems);
  }

  /** Returns the scheme that these settings run as they are. */
  public Scheme ownScheme() {
    if (lackingForHeddle().isEmpty()) {
      return Scheme.HEDDLE;
    }
    boolean multiNode =
        !namesHeddle() && Boolean.parseBoolean(settings.get(MULTI_NODE_PLACEMENT_ENABLED));
    return multiNode ? Scheme.STOCK_MULTI_NODE : Scheme.STOCK;
  }

  /** Returns the settings to change for Heddle's scheduler to place containers here. */
  public Map<String, String> lackingForHeddle() {
    Map<String, String> lacking = new TreeMap<>();
    if (!namesHeddle()) {
      lacking.putAll(Scheme.HEDDLE.settings());
    }
    if ("false".equalsIgnoreCase(settings.get(ENABLED))) {
      lacking.put(ENABLED, "true");
    }
    return lacking;
  }

  private boolean namesHeddle() {
    return settings.entrySet().containsAll(Scheme.HEDDLE.settings().entrySet());
  }

  public Size capacity() {
    return Node.capacityOf(nodes);
  }

  public int hosts() {
    return Node.hostsOf(nodes);
  }

  /** Returns the resource types that the scheduler counts. */
  public List<String> types() {
    return DOMINANT.equals(settings.get(RESOURCE_CALCULATOR_CLASS))
        ? capacity().types()
        : List.of(Size.MEMORY);
  }

  /** Returns the first job that would fit on no node even if the cluster were empty. */
  public Optional<Job> firstOversized(History history) {
    boolean memoryAlone = types().size() == 1;
    List<Size> rooms = nodes.stream().map(Node::size).distinct().toList();
    Set<Size> oversized = new HashSet<>();
    for (Size size : history.sizes()) {
      Size counted = memoryAlone ? size.with(Size.VCORES, 0) : size;
      if (rooms.stream().noneMatch(counted::fitsIn)) {
        oversized.add(size);
      }
    }
    return history.jobs().stream().filter(job -> oversized.contains(job.size())).findFirst();
  }

  /**
   * Returns a scheme as it is to be written here. Heddle's choose their policy by the rule on root,
   * unless the site chooses for the cluster with Hadoop's keys; queues keep their own policies.
   */
  public Scheme adapt(Scheme scheme) {
    String policy = scheme.settings().get(MULTI_NODE_SORTING_POLICY_NAME);
    if (policy == null || !scheme.usesHeddleScheduler()) {
      return scheme;
    }
    String own = settings.get(MULTI_NODE_SORTING_POLICIES);
    if (own == null || settings.containsKey(ROOT_RULE) || settings.containsKey(ROOT_KEY)) {
      return byRule(scheme, policy);
    }
    String all = own + "," + scheme.settings().getOrDefault(MULTI_NODE_SORTING_POLICIES, own);
    return scheme.with(
        MULTI_NODE_SORTING_POLICIES, String.join(",", StringUtils.getTrimmedStringCollection(all)));
  }

  private static Scheme byRule(Scheme scheme, String policy) {
    String defined = PolicySettings.PREFIX + policy;
    Map<String, String> ruled = new HashMap<>();
    scheme.settings().forEach((key, value) -> ruled.put(key.replace(defined, ROOT_RULE), value));
    ruled.keySet().removeIf(key -> key.contains(".multi-node-sorting."));
    ruled.remove(ROOT_RULE + ".class");
    ruled.put(ROOT_RULE, policy);
    return new Scheme(scheme.name(), scheme.description(), ruled);
  }

  /** Returns all settings for a run under a scheme. The stock ones use no policy of the site's. */
  Map<String, String> settingsUnder(Scheme scheme) {
    Map<String, String> all = new HashMap<>(settings);
    all.keySet().removeIf(key -> !scheme.usesHeddleScheduler() && key.contains(".multi-node-"));
    all.keySet().removeAll(List.of(YarnConfiguration.RM_SCHEDULER, ENABLED));
    all.putAll(adapt(scheme).settings());
    // Hadoop's sorter runs on the real clock, unless it is to sort for every request.
    for (String name :
        StringUtils.getTrimmedStringCollection(all.get(MULTI_NODE_SORTING_POLICIES))) {
      String policy = PolicySettings.PREFIX + name;
      if (!all.getOrDefault(policy + ".class", "").startsWith("io.heddle.")) {
        all.put(policy + ".sorting-interval.ms", "0");
      }
    }
    return all;
  }

  String queueOf(Job job) {
    return queues.getOrDefault(job.owner().queue(), job.owner().queue());
  }
}
