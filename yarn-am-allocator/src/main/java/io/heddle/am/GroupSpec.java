package io.heddle.am;

import io.heddle.am.internal.model.GroupRules;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/**
 * Describes a group of like containers: how many, how large, where, and how long to wait for them.
 * Instances are immutable.
 *
 * <pre>{@code
 * GroupSpec workers =
 *     GroupSpec.builder("workers", 10, Resource.newInstance(4096, 2)).maxPerHost(1).build();
 * }</pre>
 */
@InterfaceAudience.Public
public final class GroupSpec {
  final GroupRules rules;

  private GroupSpec(GroupRules rules) {
    this.rules = rules;
  }

  /**
   * Starts to describe a group.
   *
   * @param name unique in the application. A later attempt adopts containers by this name.
   * @param count the number of containers, from 0 to 100,000
   * @param resource the size of each, in any resource types
   * @throws IllegalArgumentException if an argument is out of range
   */
  public static Builder builder(String name, int count, Resource resource) {
    return new Builder(name, count, resource);
  }

  /**
   * Starts to describe a group with one container on every suitable host, or {@link
   * Builder#maxPerHost} on each. Its count follows the cluster within 10 heartbeat intervals, and
   * it {@linkplain Builder#keepTrying never gives up}. It leaves a host that is {@linkplain
   * GroupListener#onDraining draining}.
   *
   * <p>A host whose container finishes, is released or is not replaced gets no other until it joins
   * the cluster again or the group is resized. {@link ContainerGroup#resize} sets the most to have.
   *
   * @param name unique in the application. A later attempt adopts containers by this name.
   * @param resource the size of each, in any resource types
   * @throws IllegalArgumentException if an argument is out of range
   */
  public static Builder onEveryHost(String name, Resource resource) {
    Builder builder = new Builder(name, 0, resource).maxPerHost(1).keepTrying();
    builder.rules.onEveryHost = true;
    return builder;
  }

  @Override
  public String toString() {
    return rules.name
        + ": "
        + (rules.onEveryHost ? "on every host, " : rules.count + " of ")
        + rules.resource;
  }

  /**
   * Collects a group's options. Each method throws {@link IllegalArgumentException} for a value
   * that is out of range.
   *
   * <p>Hosts are named as the ResourceManager names them, in any letter case and without a port. A
   * name that starts with {@code /} is a rack and stands for all its hosts.
   */
  public static final class Builder {
    private final GroupRules rules;

    private Builder(String name, int count, Resource resource) {
      rules =
          new GroupRules(
              Checks.name(name, "a group's name"),
              Checks.count(count),
              Resource.newInstance(Objects.requireNonNull(resource, "resource")));
      boolean negative = false;
      for (ResourceInformation amount : rules.resource.getResources()) {
        negative |= amount.getValue() < 0;
      }
      if (negative || resource.getMemorySize() == 0) {
        throw new IllegalArgumentException(
            "a container needs some memory and no negative amount, not " + resource);
      }
    }

    /**
     * Sets the priority among this application's requests. The default is 1.
     *
     * @param priority 0 or more; lower numbers are served first, and others get only the room that
     *     they leave
     */
    public Builder priority(int priority) {
      rules.priority = Checks.atLeast(0, priority, "priority");
      return this;
    }

    /**
     * Uses the nodes of one partition. The default is the application's label, or else its queue's.
     *
     * @param label one node label, or {@code ""} for the nodes that have none
     */
    public Builder nodeLabel(String label) {
      boolean none = Objects.requireNonNull(label, "nodeLabel").trim().isEmpty();
      String checked = none ? "" : Checks.name(label, "nodeLabel");
      if (checked.contains("&&") || checked.contains("||")) {
        throw new IllegalArgumentException("nodeLabel must be one label, not \"" + checked + "\"");
      }
      rules.label = checked;
      return this;
    }

    /**
     * Sets the execution type. The default is {@link ExecutionType#GUARANTEED}.
     *
     * @param type opportunistic containers need no free room on a host and no queue headroom
     */
    public Builder executionType(ExecutionType type) {
      rules.executionType = Objects.requireNonNull(type, "executionType");
      return this;
    }

    /**
     * Caps the group on each host, however many NodeManagers run there. The default is no cap.
     *
     * @param containers at least 1
     */
    public Builder maxPerHost(int containers) {
      rules.maxPerHost = Checks.atLeast(1, containers, "maxPerHost");
      return this;
    }

    /**
     * Caps the group in each rack. The default is no cap.
     *
     * @param containers at least 1
     */
    public Builder maxPerRack(int containers) {
      rules.maxPerRack = Checks.atLeast(1, containers, "maxPerRack");
      return this;
    }

    /**
     * Also counts the group's containers against a cap that other groups share. Among groups that
     * wait, a place goes by priority, then to the group with the fewest suitable hosts. Such a
     * group also keeps a place that it has just lost.
     *
     * @param cap one of any number of shared caps
     */
    public Builder share(SharedCap cap) {
      rules.sharedCaps.add(Objects.requireNonNull(cap, "cap").limit);
      return this;
    }

    /**
     * Uses only these hosts.
     *
     * @param hosts at least one host or rack
     */
    public Builder requireHosts(Collection<String> hosts) {
      Checks.atLeast(1, hosts.size(), "the number of required hosts");
      rules.required = Checks.places(hosts, "a required host");
      return this;
    }

    /**
     * Uses these hosts first. Containers that they could hold wait for them, for the {@linkplain
     * #preferenceDelay preference delay}; the rest go elsewhere at once.
     *
     * @param hosts hosts or racks
     */
    public Builder preferHosts(Collection<String> hosts) {
      rules.preferred = Checks.places(hosts, "a preferred host");
      return this;
    }

    /**
     * Never uses these hosts, even if they are required or preferred. Other groups are unaffected.
     *
     * @param hosts hosts or racks
     */
    public Builder excludeHosts(Collection<String> hosts) {
      rules.excluded = Checks.places(hosts, "an excluded host");
      return this;
    }

    /**
     * Sets how long a container waits for a preferred host. The default is 15 seconds.
     *
     * @param delay zero or more
     */
    public Builder preferenceDelay(Duration delay) {
      rules.preferenceMillis = Checks.millis(0, delay, "preferenceDelay");
      return this;
    }

    /**
     * Sets how long any container, a replacement too, may be missing before the group fails. The
     * default is 10 minutes.
     *
     * @param deadline at least a millisecond
     */
    public Builder deadline(Duration deadline) {
      rules.deadlineMillis = Checks.millis(1, deadline, "deadline");
      return this;
    }

    /**
     * Sets how long the cluster may have too few hosts for the group before the group fails. The
     * default is 10 seconds.
     *
     * @param grace zero or more
     */
    public Builder shortfallGrace(Duration grace) {
      rules.graceMillis = Checks.millis(0, grace, "shortfallGrace");
      return this;
    }

    /**
     * Sets how long the group asks only for hosts with free room. After that it also asks for one
     * busy host for each container still without room, so that the scheduler reserves or preempts
     * for it. A reserved host takes no other work meanwhile. The default is 1 minute.
     *
     * <p>A gang must hold what it gets meanwhile, so it asks for busy hosts only now and then, for
     * a while. Unless this is set, it does so at most once in the first half of its deadline, and
     * only if it has seen no room stay free.
     *
     * @param delay zero or more; longer than the deadline means never
     */
    public Builder reserveAfter(Duration delay) {
      rules.reserveAfterMillis = Checks.millis(0, delay, "reserveAfter");
      rules.reserveAfterIsSet = true;
      return this;
    }

    /**
     * Sets how many rounds in a row may bring no usable container before the group fails. Waiting
     * for room or for queue headroom uses up no rounds. The default is 20.
     *
     * @param rounds at least 1
     */
    public Builder maxRounds(int rounds) {
      rules.maxRounds = Checks.atLeast(1, rounds, "maxRounds");
      return this;
    }

    /**
     * Holds grants back until the group is complete, and releases them if it gives up. A grant that
     * is about to expire is exchanged for a new one. By default each is handed over as it comes.
     *
     * <p>Such a gang asks only when the hosts have room for all of it, or after {@link
     * #reserveAfter}. If the rest does not come, it releases what it holds and tries again after a
     * random pause. On a cluster that is too small for it, it fails after the {@linkplain
     * #shortfallGrace grace}.
     *
     * @see Allocator#requestTogether
     */
    public Builder allOrNothing() {
      rules.allOrNothing = true;
      return this;
    }

    /**
     * Sets whether a container that ends with an exit status other than 0 is replaced. The default
     * is true.
     *
     * @param replace if false, the group shrinks by one for each loss
     */
    public Builder replaceLost(boolean replace) {
      rules.replaceLost = replace;
      return this;
    }

    /**
     * Keeps as many containers as can be had, for good. The deadline, the grace and the limit on
     * rounds do not apply, and only a size or a label that the ResourceManager's settings forbid
     * fails the group. With {@link #allOrNothing} it starts as a gang, and then replaces each
     * container alone.
     */
    public Builder keepTrying() {
      rules.keepTrying = true;
      return this;
    }

    /**
     * Grows the group to adopt all that an earlier attempt left to it, within its caps and host
     * rules. By default those above the count are released. After a {@link ContainerGroup#resize}
     * it grows only up to that count. One that turns up after its replacement has started is
     * released.
     */
    public Builder adoptAll() {
      rules.adoptAll = true;
      return this;
    }

    /**
     * Sets how long to wait before replacing a container that keeps failing. The first failure is
     * replaced at once. If the replacement fails too, the delay starts, and doubles with each
     * further failure, up to half of the deadline. Preemption, a lost node and the framework's own
     * stop do not count. The defaults are 1 second and 1 minute.
     *
     * @param first the first delay; zero means that there is none
     * @param longest the longest delay, at least {@code first}; also how long a container must run
     *     for earlier failures to be forgotten
     */
    public Builder restartBackOff(Duration first, Duration longest) {
      long firstMillis = Checks.millis(0, first, "the first back-off");
      rules.longestRestartMillis = Checks.millis(firstMillis, longest, "the longest back-off");
      rules.firstRestartMillis = firstMillis;
      return this;
    }

    /**
     * Sets when a host that keeps failing the group's containers is left out. The default is 3
     * failures and 10 minutes. Preemption, a lost node, expiry, a container above its own limits
     * and the framework's own release or stop do not count. A group that cannot do without an
     * excluded host gets it back after 10 seconds, unless its {@linkplain #shortfallGrace grace}
     * ends first.
     *
     * @param failures how many failures within {@code period} exclude a host, at least 1
     * @param period also how long the host stays excluded; zero means that none is ever excluded
     */
    public Builder excludeFailingHosts(int failures, Duration period) {
      rules.hostFailureLimit = Checks.atLeast(1, failures, "the failures that exclude a host");
      rules.exclusionMillis = Checks.millis(0, period, "the period of an exclusion");
      return this;
    }

    /**
     * Makes the group elastic. Its count is then a minimum, which starts as a {@linkplain
     * #allOrNothing gang}; from there it grows as free room appears, after all other groups. It is
     * ready, and cannot fail, while it has its minimum. Once a container finishes or is released,
     * it grows no more until it is resized.
     *
     * @param maximum at least the count and at least 1, up to 100,000
     */
    public Builder growTo(int maximum) {
      rules.growTo = Checks.atLeast(Math.max(1, rules.count), Checks.count(maximum), "growTo");
      return allOrNothing();
    }

    /**
     * Gives each container a {@linkplain ContainerGroup#rankOf rank}, from 0 up. A replacement gets
     * the rank of its predecessor, and a later attempt adopts each container under the rank it had.
     * The ResourceManager then keeps a request for each missing container, not one for all.
     */
    public Builder ranked() {
      rules.ranked = true;
      return this;
    }

    /**
     * Has a replacement wait for the host of its predecessor, for the {@linkplain #preferenceDelay
     * preference delay}, unless that host is draining or keeps failing. It implies {@link #ranked}.
     */
    public Builder preferPreviousHost() {
      rules.preferPreviousHost = true;
      return ranked();
    }

    /**
     * Sets how many failed containers are replaced before the group fails, even one that keeps
     * trying. Preemption, a lost node and the framework's own stop do not count, and {@link
     * ContainerGroup#resize} starts the count again. The default is no limit.
     *
     * @param restarts 0 or more
     */
    public Builder maxRestarts(int restarts) {
      rules.maxRestarts = Checks.atLeast(0, restarts, "maxRestarts");
      return this;
    }

    /** Also replaces a container that exits with status 0, with the back-off of one that failed. */
    public Builder restartOnSuccess() {
      rules.restartOnSuccess = true;
      return this;
    }

    /**
     * Restarts the whole gang when one of this group's containers is to be replaced. This group and
     * those {@linkplain Allocator#requestTogether requested with it} release all that they run, and
     * start again together, with the containers that had finished. It implies {@link
     * #allOrNothing}.
     */
    public Builder restartTogether() {
      rules.restartTogether = true;
      return allOrNothing();
    }

    /**
     * Returns the description. The builder can be used again.
     *
     * @throws IllegalArgumentException if options contradict each other
     */
    public GroupSpec build() {
      if (rules.onEveryHost && (rules.ranked || rules.isElastic())) {
        throw new IllegalArgumentException(
            "a group on every host takes its count and its places from the hosts, so it cannot have"
                + " ranked, preferPreviousHost or growTo");
      }
      if (rules.restartTogether && !rules.replaceLost) {
        throw new IllegalArgumentException("restartTogether needs replaceLost");
      }
      return new GroupSpec(rules.copy());
    }
  }
}
