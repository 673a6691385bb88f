package io.heddle.tools.advise;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS;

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
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** The keys of a site that could make jobs wait, and the values to try for them. */
final class Candidates {
  private static final String MAXIMUM = "maximum-capacity";

  /** Beyond a half, masters can leave their own tasks too little room. */
  private static final List<String> MASTER_SHARES = List.of("0.2", "0.3", "0.5");

  /** Hadoop works in floats, and rounds guarantees down. */
  private static final double ROUNDING = 0.01;

  private final Site site;
  private final Map<String, String> settings;

  Candidates(Site site) {
    this.site = site;
    this.settings = site.settings();
  }

  /** Returns what lifts a leaf's limit on a user, and its maximum and those above it. */
  List<Candidate> limitsOf(Leaf leaf) {
    List<Candidate> limits = new ArrayList<>();
    userLimit(leaf).ifPresent(limits::add);
    for (SiteQueue queue = leaf.queue(); queue != null; queue = queue.parent()) {
      maximum(queue).ifPresent(limits::add);
    }
    return limits;
  }

  /** The factor that lets one user fill the cluster, or at least the queue's maximum. */
  private Optional<Candidate> userLimit(Leaf leaf) {
    SiteQueue queue = leaf.queue();
    double now = leaf.userLimitFactor();
    long whole = factor(site.capacity(), queue.guarantee());
    long own = factor(queue.maximum(), queue.guarantee());
    if (now < 0 || whole <= now) {
      return Optional.empty();
    }
    return Optional.of(
        new Candidate(
            change(Lever.USER_LIMIT, queue, "user-limit-factor", number(now), "" + whole),
            own > now && own < whole ? List.of("" + own) : List.of()));
  }

  private static long factor(Size room, Size guarantee) {
    return (long) Math.ceil(room.largestShareOf(guarantee) * (1 - ROUNDING));
  }

  Optional<Candidate> masters(Leaf leaf) {
    List<String> above =
        MASTER_SHARES.stream()
            .filter(share -> Float.parseFloat(share) > leaf.masterShare())
            .toList();
    if (above.isEmpty()) {
      return Optional.empty();
    }
    int last = above.size() - 1;
    return Optional.of(
        new Candidate(
            change(
                Lever.MASTERS,
                leaf.queue(),
                "maximum-am-resource-percent",
                number(leaf.masterShare()),
                above.get(last)),
            above.subList(0, last)));
  }

  /** A maximum keeps its form. As an amount it must not exceed the parent's, nor rise with it. */
  private Optional<Candidate> maximum(SiteQueue queue) {
    SiteQueue parent = queue.parent();
    if (parent == null) {
      return Optional.empty();
    }
    String now = valueOf(queue, MAXIMUM);
    boolean amount = now.startsWith("[");
    Size ceiling = amount ? site.capacity() : parent.maximum();
    if (ceiling.largestShareOf(queue.maximum()) < 1 + ROUNDING
        && queue.maximum().get(Size.MEMORY) > 0) {
      return Optional.empty();
    }
    String parents = valueOf(parent, MAXIMUM);
    return Optional.of(
        new Candidate(
            change(
                Lever.MAXIMUM,
                queue,
                MAXIMUM,
                now.isEmpty() ? "set by a template" : now,
                amount ? wholeCluster() : "100"),
            amount && parents.startsWith("[") ? List.of(parents) : List.of()));
  }

  private String wholeCluster() {
    Size all = site.capacity();
    return all.types().stream()
        .map(type -> (type.equals(Size.MEMORY) ? "memory" : type) + "=" + all.get(type))
        .collect(Collectors.joining(",", "[", "]"));
  }

  List<Candidate> heartbeat() {
    String key = Scheme.OFF_SWITCH_PER_HEARTBEAT;
    String now = settings.getOrDefault(key, "1");
    String tuned = Objects.requireNonNull(Scheme.STOCK_TUNED.settings().get(key));
    return site.ownScheme().usesHeddleScheduler()
            || NumberUtils.toInt(now) >= Integer.parseInt(tuned)
        ? List.of()
        : List.of(new Candidate(new Change(Lever.HEARTBEAT, "", key, now, tuned)));
  }

  List<Candidate> fair(Leaf leaf) {
    String key = Order.policyKeyOf(leaf, site);
    return leaf.fair()
        ? List.of()
        : List.of(
            new Candidate(
                new Change(
                    Lever.FAIR,
                    nameOf(leaf.queue(), key),
                    key,
                    settings.getOrDefault(key, "" + Order.FIFO),
                    "" + Order.FAIR)));
  }

  List<Candidate> leastWork() {
    List<Candidate> all = new ArrayList<>();
    String value = "" + Order.LEAST_WORK;
    if (!value.equals(settings.get(Order.RULE_OF_ROOT))) {
      all.add(ofCluster(Lever.LEAST_WORK, Order.RULE_OF_ROOT, "none", value));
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
