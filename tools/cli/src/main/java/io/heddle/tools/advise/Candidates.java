package io.heddle.tools.advise;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.ORDERING_POLICY;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.USER_LIMIT_FACTOR;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Leaves.Leaf;
import io.heddle.tools.replay.Order;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.SiteQueue;
import io.heddle.tools.workload.Size;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** The keys of a site that could make jobs wait, and the values to try for them. */
final class Candidates {
  private static final String MAXIMUM = "maximum-capacity";

  /** Beyond a half, masters can leave their own tasks too little room. */
  private static final List<String> MASTER_SHARES = List.of("0.2", "0.3", "0.5");

  private static final List<String> LOWER_MASTER_SHARES = List.of("0.5", "0.3", "0.2", "0.1");

  private static final String MASTERS = "maximum-am-resource-percent";
  private static final String PARALLEL = "max-parallel-apps";
  private static final String ORDER = "heddle.order";

  /** Hadoop works in floats, and rounds guarantees down. */
  static final double ROUNDING = 0.01;

  private final Site site;
  private final Map<String, String> settings;
  private final List<String> needed;

  /** Takes the resource types that the jobs need. A maximum keeps its limit on any other. */
  Candidates(Site site, List<String> needed) {
    this.site = site;
    this.settings = site.settings();
    this.needed = needed;
  }

  /** Returns what lifts the leaves' limits on a user, and their maxima and those above them. */
  List<Candidate> limitsOf(List<Leaf> leaves) {
    List<Candidate> limits = new ArrayList<>();
    leaves.stream()
        .collect(
            Collectors.groupingBy(
                leaf -> leaf.queue().keyOf(USER_LIMIT_FACTOR, settings),
                TreeMap::new,
                Collectors.toList()))
        .forEach((key, sharing) -> userLimit(sharing).ifPresent(limits::add));
    for (Leaf leaf : leaves) {
      Lever lever = isPreemptable(leaf) ? Lever.MAXIMUM : Lever.MAXIMUM_FOR_GOOD;
      upFrom(leaf).forEach(queue -> maximum(queue, lever).ifPresent(limits::add));
    }
    return limits;
  }

  private static Stream<SiteQueue> upFrom(Leaf leaf) {
    List<SiteQueue> queues = new ArrayList<>();
    for (SiteQueue queue = leaf.queue(); queue != null; queue = queue.parent()) {
      queues.add(queue);
    }
    return queues.stream();
  }

  private boolean isPreemptable(Leaf leaf) {
    return upFrom(leaf)
        .map(queue -> valueOf(queue, "disable_preemption"))
        .filter(value -> !value.isEmpty())
        .limit(1)
        .noneMatch(Boolean::parseBoolean);
  }

  /** The factor that lets one user fill the cluster, or the maximum, in leaves that share a key. */
  private Optional<Candidate> userLimit(List<Leaf> leaves) {
    Leaf first = leaves.get(0);
    double now = first.userLimitFactor();
    List<String> factors =
        leaves.stream()
            .map(Leaf::queue)
            .flatMap(
                queue ->
                    Stream.of(queue.maximum(), site.capacity())
                        .map(room -> factor(room, queue.guarantee())))
            .filter(factor -> now >= 0 && factor > now)
            .distinct()
            .sorted()
            .map(String::valueOf)
            .toList();
    return lastOf(Lever.USER_LIMIT, first, USER_LIMIT_FACTOR, now, factors);
  }

  private static long factor(Size room, Size guarantee) {
    return (long) Math.ceil(room.largestShareOf(guarantee) * (1 - ROUNDING));
  }

  Optional<Candidate> masters(Leaf leaf) {
    List<String> above =
        MASTER_SHARES.stream()
            .filter(share -> Float.parseFloat(share) > leaf.masterShare())
            .toList();
    return lastOf(Lever.MASTERS, leaf, MASTERS, leaf.masterShare(), above);
  }

  /** Goes below a half only where jobs are stuck. */
  Optional<Candidate> fewerMasters(Leaf leaf, boolean stuck) {
    List<String> below =
        LOWER_MASTER_SHARES.stream()
            .limit(stuck ? LOWER_MASTER_SHARES.size() : 1)
            .filter(share -> Float.parseFloat(share) < leaf.masterShare())
            .toList();
    return lastOf(Lever.FEWER_MASTERS, leaf, MASTERS, leaf.masterShare(), below);
  }

  /** Takes values from the mildest to the boldest. */
  private Optional<Candidate> lastOf(
      Lever lever, Leaf leaf, String setting, double now, List<String> values) {
    int last = values.size() - 1;
    return values.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Candidate(
                change(lever, leaf.queue(), setting, number(now), values.get(last)),
                values.subList(0, last)));
  }

  /** Returns what lifts each max-parallel-apps that is set for these leaves or users. */
  List<Candidate> parallel(List<Leaf> leaves, Set<String> users) {
    Map<String, String> limits = new TreeMap<>();
    leaves.stream()
        .flatMap(Candidates::upFrom)
        .forEach(queue -> limits.put(queue.keyOf(PARALLEL, settings), valueOf(queue, PARALLEL)));
    Stream.concat(Stream.of("", "user."), users.stream().map(user -> "user." + user + "."))
        .map(whose -> PREFIX + whose + PARALLEL)
        .forEach(key -> limits.put(key, settings.getOrDefault(key, "")));
    List<Candidate> all = new ArrayList<>();
    limits.forEach(
        (key, now) -> {
          long limit = NumberUtils.toInt(now, Integer.MAX_VALUE);
          if (limit < Integer.MAX_VALUE) {
            all.add(
                new Candidate(
                    new Change(Lever.PARALLEL, "", key, now, "" + Integer.MAX_VALUE),
                    Stream.of(2, 5, 20).map(times -> "" + times * Math.max(1, limit)).toList()));
          }
        });
    return all;
  }

  /** Milder is to raise one type alone, or to stop at the parent's amounts. */
  private Optional<Candidate> maximum(SiteQueue queue, Lever lever) {
    SiteQueue parent = queue.parent();
    if (parent == null) {
      return Optional.empty();
    }
    String now = valueOf(queue, MAXIMUM);
    Size all = site.capacity();
    Maximum maximum = new Maximum(now, queue.maximum(), parent.maximum(), all);
    List<String> types = needed.stream().filter(maximum::limits).toList();
    if (types.isEmpty()) {
      return Optional.empty();
    }
    String full = maximum.raised(types, all, 1);
    return Optional.of(
        new Candidate(
            change(lever, queue, MAXIMUM, now.isEmpty() ? "set by a template" : now, full),
            Stream.of(parent.maximum(), all)
                .flatMap(
                    ceiling ->
                        Stream.concat(types.stream().map(List::of), Stream.of(types))
                            .map(some -> maximum.raised(some, ceiling, 1)))
                .filter(value -> !value.equals(full) && !value.equals(now))
                .distinct()
                .toList(),
            Stream.of(0.75, 0.5, 0.25).map(part -> maximum.raised(types, all, part)).toList()));
  }

  /** Returns what lets a heartbeat bring as many containers as under the scheme stock-tuned. */
  List<Candidate> heartbeat() {
    if (site.ownScheme().usesHeddleScheduler()) {
      return List.of();
    }
    List<Candidate> all = new ArrayList<>();
    String multiple = PREFIX + "per-node-heartbeat.multiple-assignments-enabled";
    if ("false".equalsIgnoreCase(settings.get(multiple))) {
      all.add(ofCluster(Lever.HEARTBEAT, multiple, "true", "true"));
    }
    String offSwitch = Scheme.OFF_SWITCH_PER_HEARTBEAT;
    String tuned = Objects.requireNonNull(Scheme.STOCK_TUNED.settings().get(offSwitch));
    String most = PREFIX + "per-node-heartbeat.maximum-container-assignments";
    int now = NumberUtils.toInt(settings.get(most), -1);
    if (now >= 0 && now < Integer.parseInt(tuned)) {
      all.add(ofCluster(Lever.HEARTBEAT, most, tuned, tuned));
    }
    if (NumberUtils.toInt(settings.get(offSwitch)) < Integer.parseInt(tuned)) {
      all.add(ofCluster(Lever.HEARTBEAT, offSwitch, "1", tuned));
    }
    return all;
  }

  List<Candidate> fair(List<Leaf> leaves) {
    return leaves.stream()
        .filter(leaf -> !leaf.fair())
        .map(Leaf::queue)
        .map(queue -> change(Lever.FAIR, queue, ORDERING_POLICY, policyOf(queue), "" + Order.FAIR))
        .map(Candidate::new)
        .toList();
  }

  private String policyOf(SiteQueue queue) {
    String policy = valueOf(queue, ORDERING_POLICY);
    return policy.isEmpty() ? "" + Order.FIFO : policy;
  }

  /** Sets the rule on root, and on each queue whose own would hide that. */
  List<Candidate> leastWork(List<Leaf> leaves) {
    List<Candidate> all = new ArrayList<>();
    String value = "" + Order.LEAST_WORK;
    if (!value.equals(settings.get(Order.RULE_OF_ROOT))) {
      all.add(ofCluster(Lever.LEAST_WORK, Order.RULE_OF_ROOT, "none", value));
    }
    for (SiteQueue queue : leaves.stream().flatMap(Candidates::upFrom).toList()) {
      String own = valueOf(queue, ORDER);
      if (!own.isEmpty() && !own.equals(value)) {
        all.add(new Candidate(change(Lever.LEAST_WORK, queue, ORDER, own, value)));
      }
    }
    site.lackingForHeddle()
        .forEach(
            (key, on) ->
                all.add(ofCluster(Lever.SCHEDULER, key, CapacityScheduler.class.getName(), on)));
    return all;
  }

  /** Only one calculator counts GPUs and other further types, so with those there is no choice. */
  List<Candidate> calculator() {
    String memory = DefaultResourceCalculator.class.getName();
    if (site.types().size() == 1) {
      return List.of(
          ofCluster(
              Lever.EVERY_RESOURCE,
              RESOURCE_CALCULATOR_CLASS,
              memory,
              DominantResourceCalculator.class.getName()));
    }
    return site.types().size() > 2
        ? List.of()
        : List.of(ofCluster(Lever.MEMORY_ALONE, RESOURCE_CALCULATOR_CLASS, memory, memory));
  }

  private Candidate ofCluster(Lever lever, String key, String byDefault, String value) {
    return new Candidate(new Change(lever, "", key, settings.getOrDefault(key, byDefault), value));
  }

  private Change change(Lever lever, SiteQueue queue, String setting, String now, String value) {
    String key = queue.keyOf(setting, settings);
    return new Change(lever, nameOf(queue, key), key, now, value);
  }

  /** A template's key is for all the queues that it makes. */
  private static String nameOf(SiteQueue queue, String key) {
    String template = queue.template();
    return template != null && key.startsWith(template)
        ? template
            .substring(PREFIX.length())
            .replaceFirst("\\.(leaf-queue-template|auto-queue-creation-v2)\\..*", ".*")
        : queue.path();
  }

  private String valueOf(SiteQueue queue, String setting) {
    String key = queue.keyOf(setting, settings);
    return settings.getOrDefault(
        key,
        settings.getOrDefault(key.replaceFirst("v2\\.(leaf|parent)-template", "v2.template"), ""));
  }

  private static String number(double value) {
    return new BigDecimal(Float.toString((float) value)).stripTrailingZeros().toPlainString();
  }
}
