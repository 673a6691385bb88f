package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Fleet.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Where a wait could be served, as the nodes are now. */
final class Prospects {
  private final Stage stage;
  private final Wait wait;
  private final Rules rules;

  Prospects(Stage stage, Wait wait) {
    this.stage = stage;
    this.wait = wait;
    this.rules = new Rules(stage, wait.job());
  }

  /** Whether its job's own rules or gang would keep it waiting, however much room came free. */
  boolean isHeldBack() {
    List<Host> reachable = hosts(this::mayUse);
    if (reachable.isEmpty()) {
      return false;
    }
    if (wait.job().gang() > 1 && !wait.isMaster() && wait.job().held().isEmpty()) {
      return isWholeGang()
          && (places(reachable, host -> host.node.capacity(), false) < wait.together()
              || (isConfined() && new Limits(stage, wait, wait.label()).forbidUser()));
    }
    return reachable.stream().noneMatch(host -> rules.allowAnother(host, wait.isMaster()));
  }

  /** Whether it is a gang for which its own queue's maximum leaves too little at present. */
  boolean isLimitedGang() {
    return isWholeGang() && isConfined() && new Limits(stage, wait, wait.label()).forbidLeaf();
  }

  /** Whether its job's caps, and they alone, rule out every node. */
  boolean isAtCap() {
    List<Host> allowed = hosts(host -> mayUse(host) && rules.allow(host, false));
    return !wait.isMaster()
        && !wait.job().held().isEmpty()
        && !allowed.isEmpty()
        && allowed.stream().noneMatch(host -> rules.allowAnother(host, false));
  }

  /** Whether it would fit but for the masters of other jobs. */
  boolean isKeptOutByMasters() {
    List<Host> live = hosts(host -> host.isLive() && partitionOf(host).equals(wait.label()));
    Predicate<RMContainer> own =
        master -> master.getApplicationAttemptId().equals(wait.job().app.attemptId());
    return places(live, host -> roomBeside(host, master -> true), false) < wait.together()
        && places(live, host -> roomBeside(host, own), false) >= wait.together();
  }

  /** Whether no node has the GPUs for it. */
  boolean lacksGpus() {
    return stage.setup.hasGpus()
        && hosts(this::mayUse).stream().allMatch(host -> gpus(free(host)) < gpus(wait.size()));
  }

  /** The nodes whose free room would serve it within every limit. Empty if that is too little. */
  List<Host> freeRoom() {
    List<String> partitions =
        hosts(this::mayUse).stream().map(this::partitionOf).distinct().toList();
    for (String partition : partitions) {
      boolean othersTurn =
          !partition.equals(wait.label())
              && Wait.all(stage).stream().anyMatch(other -> other.label().equals(partition));
      List<Host> roomy = open(partition).stream().filter(host -> count(free(host)) > 0).toList();
      if (!othersTurn
          && places(roomy, this::free, true) >= stillNeeded()
          && new Limits(stage, wait, partition).allow()) {
        return roomy;
      }
    }
    return List.of();
  }

  /**
   * The nodes on which preemption may serve it. Empty unless it is within its queue's guarantee.
   */
  List<Host> owedRoom() {
    Limits limits = new Limits(stage, wait, wait.label());
    boolean owed =
        stage.setup.preempts()
            && limits.isWithinGuarantee(wait.job().queue())
            && limits.allowUser();
    return owed ? open(wait.label()) : List.of();
  }

  /** Whether kills that Hadoop's shares surely allow would make all the room that it needs. */
  boolean canBeCleared() {
    Debts debts = new Debts(stage, wait);
    Map<String, Integer> inRack = new HashMap<>();
    int places = 0;
    for (Host host : owedRoom()) {
      Resource left = free(host);
      List<RMContainer> candidates = new ArrayList<>(node(host).getCopiedListOfRunningContainers());
      int most = wait.isMaster() ? 1 : rules.leftOnHost(host);
      String rack = host.node.rack();
      for (int here = 0; here < most && places < stillNeeded(); here++) {
        boolean rackIsFull =
            !wait.isMaster() && inRack.getOrDefault(rack, 0) >= rules.leftInRack(rack);
        if (rackIsFull || !debts.clear(left, candidates)) {
          break;
        }
        Resources.subtractFrom(left, wait.size());
        inRack.merge(rack, 1, Integer::sum);
        places++;
      }
    }
    Limits limits = new Limits(stage, wait, wait.label());
    List<CSQueue> chain = Limits.chain(wait.job().queue());
    return places >= stillNeeded()
        && debts.anyTaken()
        && chain.stream().allMatch(queue -> limits.allow(queue, debts.takenFrom(queue)));
  }

  /** The live nodes of a partition that its rules allow and that no other job has reserved. */
  private List<Host> open(String partition) {
    return hosts(
        host -> {
          RMContainer reservation = node(host).getReservedContainer();
          return host.isLive()
              && partitionOf(host).equals(partition)
              && rules.allowAnother(host, wait.isMaster())
              && (reservation == null || isOwn(reservation));
        });
  }

  /** Under a cap, the job's reservation for another of its asks takes a place. */
  private boolean isOwn(RMContainer reservation) {
    return reservation.getApplicationAttemptId().equals(wait.job().app.attemptId())
        && (!rules.hasCaps()
            || reservation.getReservedSchedulerKey().getAllocationRequestId() == wait.id());
  }

  /**
   * How many of its containers these nodes could take under its rules.
   *
   * @param more whether they come on top of those that it has there
   */
  private int places(List<Host> hosts, Function<Host, Resource> room, boolean more) {
    Map<String, Integer> byRack = new HashMap<>();
    for (Host host : hosts) {
      if (rules.allow(host, wait.isMaster())) {
        int cap = wait.isMaster() ? 1 : more ? rules.leftOnHost(host) : rules.perHost;
        byRack.merge(host.node.rack(), Math.min(cap, count(room.apply(host))), Integer::sum);
      }
    }
    int places = 0;
    for (Map.Entry<String, Integer> rack : byRack.entrySet()) {
      int cap = wait.isMaster() ? 1 : more ? rules.leftInRack(rack.getKey()) : rules.perRack;
      places += Math.min(cap, rack.getValue());
    }
    return places;
  }

  /** A gang may have gathered some of its members. */
  private int stillNeeded() {
    long gathered =
        wait.job().inScheduler().getLiveContainers().stream()
            .filter(container -> container.getState() == RMContainerState.ALLOCATED)
            .count();
    return Math.max(1, wait.together() - (int) gathered);
  }

  private boolean isWholeGang() {
    return wait.job().awaitsWholeGang() && wait.first() && !wait.isMaster();
  }

  /** Whether the limits of its own partition are all that it can hope for. */
  private boolean isConfined() {
    return !stage.setup.lends()
        && hosts(this::mayUse).stream().allMatch(host -> partitionOf(host).equals(wait.label()));
  }

  private boolean mayUse(Host host) {
    String partition = partitionOf(host);
    return partition.equals(wait.label())
        || (wait.label().isEmpty() && !wait.isMaster() && stage.fleet.isShared(partition));
  }

  /** The room that a node would have if only some of its masters ran there. */
  private Resource roomBeside(Host host, Predicate<RMContainer> masters) {
    return node(host).getCopiedListOfRunningContainers().stream()
        .filter(container -> container.isAMContainer() && masters.test(container))
        .map(RMContainer::getAllocatedResource)
        .reduce(host.node.capacity(), Resources::subtract);
  }

  /** Lent room is not counted. */
  private Resource free(Host host) {
    return Resources.subtract(host.node.capacity(), node(host).getAllocatedResource());
  }

  private int count(Resource room) {
    return stage.scheduler().getResourceCalculator().fitsIn(wait.size(), room)
        ? (int)
            stage.scheduler().getResourceCalculator().computeAvailableContainers(room, wait.size())
        : 0;
  }

  private List<Host> hosts(Predicate<Host> condition) {
    return stage.fleet.hosts().stream()
        .filter(host -> host.node.inScheduler() != null)
        .filter(condition)
        .toList();
  }

  private String partitionOf(Host host) {
    return node(host).getPartition();
  }

  private SchedulerNode node(Host host) {
    return stage.scheduler().getNode(host.node.id());
  }

  private static long gpus(Resource amount) {
    return amount.getResourceValue(Setup.GPU);
  }
}
