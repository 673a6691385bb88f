package io.heddle.rm.feature.autoscale;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Features;
import io.heddle.rm.feature.autoscale.HostKinds.Offer;
import io.heddle.rm.feature.autoscale.WaitingContainers.Want;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.placement.Request;
import io.heddle.rm.placement.Slots;
import io.heddle.rm.placement.Wait;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Finds the waiting containers places: on the hosts in service, then on marked ones, then on new
 * ones. The hosts that it counts on become {@link HostLoad#needed}. It needs the scheduler's lock,
 * and changes nothing in the scheduler.
 */
final class HostPlan {
  /** Less of a place than this is a rounding error. */
  private static final double NEGLIGIBLE = 1e-9;

  /** For so many of a queue's asks at most are hosts sought that lift their limits. */
  private static final int MOST_LIFTS = 20;

  private final Asks asks;
  private final Demand demand;
  private final Features features;
  private final HostKinds kinds;
  private final Function<String, PartitionPlan> partitions;
  private final long horizonMillis;
  private final Clock clock;

  private final Map<String, HostKind> commonest = new HashMap<>();
  private final Map<FiCaSchedulerApp, Double> lives = new HashMap<>();

  /** An application's caps hold over all its asks. */
  private final Map<FiCaSchedulerApp, Slots> caps = new HashMap<>();

  private final Function<Ask, HostKinds.Catalogue> catalogues;

  /** A horizon of 0 is none. */
  HostPlan(
      Asks asks,
      Demand demand,
      Features features,
      HostKinds kinds,
      Function<String, PartitionPlan> partitions,
      long horizonMillis,
      Clock clock) {
    this.asks = asks;
    this.demand = demand;
    this.features = features;
    this.kinds = kinds;
    this.catalogues = kinds.catalogues();
    this.partitions = partitions;
    this.horizonMillis = horizonMillis;
    this.clock = clock;
  }

  /** The plan is made by running these in order. */
  List<Runnable> stepsFor(WaitingContainers waiting) {
    List<Runnable> steps = new ArrayList<>();
    List<Search> searches = new ArrayList<>();
    Map<Object, List<Search>> byQueue = new HashMap<>();
    Consumer<Want> seek =
        want -> {
          Search search = new Search(want).run();
          searches.add(search);
          if (search.served) {
            byQueue.computeIfAbsent(want.ask.app.getQueue(), none -> new ArrayList<>()).add(search);
          }
        };
    Queue<Want> later = new ArrayDeque<>();
    for (Want want : waiting.wants) {
      steps.add(
          () -> {
            if (partitions
                .apply(want.ask.partition())
                .growth
                .comesLast(want.ask.app, want.ask.resource)) {
              later.add(want);
            } else {
              seek.accept(want);
            }
          });
    }
    Runnable seekLater = () -> Optional.ofNullable(later.poll()).ifPresent(seek);
    steps.addAll(Collections.nCopies(waiting.wants.size(), seekLater));
    steps.add(() -> allowForUnservedUsers(searches));
    waiting.unadmitted.forEach(app -> steps.add(() -> admit(app, waiting.of(app))));
    steps.add(() -> allowForSavedHeadroom(searches));
    waiting.wants.stream()
        .map(want -> want.ask.app.getQueue())
        .distinct()
        .forEach(
            queue ->
                steps.add(() -> liftLimits(byQueue.getOrDefault(queue, Collections.emptyList()))));
    return steps;
  }

  /**
   * The sizes above are estimates, which take it that users make way for each other as they are
   * served. If limits hold back all of a queue's asks, and would by Hadoop's own arithmetic still
   * do so at the planned size, this adds the fewest hosts that free one of them. That may be in any
   * partition, since a user who asks in one lowers the others' limits in all.
   */
  private void liftLimits(List<Search> served) {
    if (!served.stream().allMatch(Search::isHeldBack)) {
      return;
    }
    Set<Object> alike = new HashSet<>();
    served.stream()
        .filter(search -> search.added > 0)
        .filter(
            search ->
                alike.add(
                    Arrays.asList(
                        search.ask.app.getUser(),
                        search.partition,
                        search.ask.resource,
                        search.together)))
        .limit(MOST_LIFTS)
        .map(Search::lift)
        .filter(Objects::nonNull)
        .min(Comparator.comparingLong(lift -> lift.hosts))
        .ifPresent(
            lift -> partitions.apply(lift.kind.partition).addToPlanned(lift.kind, lift.hosts));
  }

  /** An ask that waits beside free room may lack the headroom that is saved up for another. */
  private void allowForSavedHeadroom(List<Search> searches) {
    Map<PartitionPlan, Search> passedOver = new HashMap<>();
    for (Search search : searches) {
      if (search.hasFreeRoom
          && clock.millis() - search.ask.waitingSince() > Wait.LONGEST_MILLIS
          && !search.isHeldBack()) {
        passedOver.putIfAbsent(search.partition, search);
      }
    }
    for (Search search : searches) {
      Search other = passedOver.get(search.partition);
      if (other != null && search.isBeyondLimit) {
        search.partition.growTo(
            search.partition.growth.sizeToSaveUp(search.ask.app, search.ask.resource),
            other::kindToGrowBy);
      }
    }
  }

  /** A user whom no host would serve stays active, which lowers the other users' limits. */
  private void allowForUnservedUsers(List<Search> searches) {
    Map<Object, Set<String>> unserved = new HashMap<>();
    for (Search search : searches) {
      if (search.isBeyondLimit || search.lacks() > 0) {
        FiCaSchedulerApp app = search.ask.app;
        unserved.computeIfAbsent(app.getQueue(), none -> new HashSet<>()).add(app.getUser());
      }
    }
    for (Search search : searches) {
      FiCaSchedulerApp app = search.ask.app;
      Set<String> users = unserved.getOrDefault(app.getQueue(), Collections.emptySet());
      int others = users.size() - (users.contains(app.getUser()) ? 1 : 0);
      if (others > 0 && search.added > 0) {
        search.partition.growTo(
            search.partition.growth.sizeBesideUsers(app, search.ask.resource, others),
            search::kindToGrowBy);
      }
    }
  }

  private void admit(FiCaSchedulerApp app, List<Want> wants) {
    String name = app.getAppAMNodePartitionName();
    PartitionPlan partition = partitions.apply(name);
    if (app.isStopped() || !partition.growth.couldAdmit(app)) {
      return;
    }
    Supplier<HostKind> kind = () -> commonest.computeIfAbsent(name, kinds::commonestIn);
    boolean wouldStart = true;
    for (Want want : wants) {
      Search search = new Search(want).run();
      if (want.ask.isMaster()) {
        wouldStart = search.served;
        kind = search::kindToGrowBy;
      }
    }
    if (wouldStart) {
      partition.growTo(partition.growth.sizeToAdmit(app), kind);
    }
  }

  private double lifeOf(FiCaSchedulerApp app) {
    return lives.computeIfAbsent(app, asks.order::lifeMillisOf);
  }

  /** Masters stay, and so may the members of a gang. */
  private Turnover turnoverOf(NodeRoom room) {
    if (room.turnover == null) {
      room.turnover = new Turnover(horizonMillis, room.free);
      for (RMContainer container : room.node.node.getCopiedListOfRunningContainers()) {
        FiCaSchedulerApp app = asks.applicationOf(container);
        if (app != null
            && !container.isAMContainer()
            && demand.isInOwnRoom(container)
            && features.lostTogether(app) == 1) {
          room.turnover.addRunning(
              Amounts.toArray(container.getAllocatedResource(), room.free.length),
              Math.max(0, clock.wallMillis() - clock.startOf(container)),
              lifeOf(app));
        }
      }
    }
    return room.turnover;
  }

  /** The search for the places of one want. */
  private final class Search {
    private final Ask ask;
    private final long[] size;
    private final PartitionPlan partition;
    private final Slots slots;
    private final boolean usesTurnover;
    private final boolean isBeyondLimit;

    /** How many must come at once, if it is part of a gang; otherwise 0. */
    private final long together;

    /** Whether a host in service has room for it now. */
    private boolean hasFreeRoom;

    /** The places that it still lacks. */
    private double left;

    /** How many more containers would run at once. */
    private long added;

    private @Nullable List<Offer> knownOffers;

    boolean served;

    Search(Want want) {
      ask = want.ask;
      size = ask.size();
      partition = partitions.apply(ask.partition());
      slots = demand.slotsFor(ask, ask.hasCaps() ? caps.get(ask.app) : null);
      if (ask.hasCaps()) {
        caps.put(ask.app, slots);
      }
      long ofGang = features.neededTogether(ask).getMemorySize() / Math.max(1, size[0]);
      together = Math.min(want.count, ofGang);
      double places =
          horizonMillis == 0 || ask.isMaster()
              ? (double) want.count
              : Turnover.placesFor(want.count, lifeOf(ask.app), horizonMillis);
      long allowed = partition.growth.most(ask.app, ask.resource);
      isBeyondLimit = allowed < want.count;
      left =
          allowed < together ? 0 : Math.min((double) allowed, Math.max(places, (double) together));
      // An ask that has had nothing for a whole horizon shows that the estimates were wrong.
      usesTurnover =
          horizonMillis > 0
              && together == 0
              && !slots.hasCaps()
              && clock.millis() - ask.waitingSince() < horizonMillis;
    }

    boolean isHeldBack() {
      return partition.growth.holdsBack(ask.app, ask.resource, together);
    }

    /** The hosts that it needs beyond the planned ones to get going; null if none would help. */
    @Nullable LimitLift lift() {
      Resource planned = partition.plannedGrowth();
      ToLongFunction<Resource> allowed =
          more -> partition.growth.allowedAfter(more, ask.app, ask.resource, added);
      long least = Math.max(1, together);
      long wanted = allowed.applyAsLong(planned) >= least ? least : added;
      LimitLift lift = LimitLift.best(catalogue().allIn(ask.partition()), planned, wanted, allowed);
      return lift.allowed >= least ? lift : null;
    }

    Search run() {
      useRoom(partition.inService);
      hasFreeRoom = added > 0;
      useRoom(partition.marked);
      if (lacks() > 0) {
        if (ask.isUpdate()
            || !ask.relaxesTo(Request.ANYWHERE)
            || addHosts()
            || ask.isConstrained()) {
          keepAll(partition.inService);
          keepAll(partition.marked);
        }
      }
      if (added > 0) {
        served = true;
        partition.growTo(
            partition.growth.sizeToRun(ask.app, ask.resource, added), this::kindToGrowBy);
      }
      return this;
    }

    private List<Offer> offers() {
      if (knownOffers == null) {
        knownOffers = catalogue().offersFor(ask);
      }
      return knownOffers;
    }

    private HostKinds.Catalogue catalogue() {
      return catalogues.apply(ask);
    }

    /** In whole containers. */
    private long lacks() {
      return (long) Math.max(0, Math.ceil(left - NEGLIGIBLE));
    }

    private void useRoom(NodeRooms rooms) {
      for (Iterator<NodeRoom> roomy = rooms.withFreeRoom(ask); lacks() > 0 && roomy.hasNext(); ) {
        NodeRoom room = roomy.next();
        if (Shortfall.copies(size, room.free) > 0 && !room.isKeptFrom(ask) && room.suits(ask)) {
          long count = slots.add(room.node, room.free, lacks());
          room.free = Shortfall.less(room.free, size, count);
          room.host.needed |= count > 0;
          place(count);
        }
      }
      if (!usesTurnover || lacks() == 0) {
        return;
      }
      for (Iterator<NodeRoom> busy = rooms.withTurnover(ask); lacks() > 0 && busy.hasNext(); ) {
        NodeRoom room = busy.next();
        double places = Math.min(left, turnoverOf(room).places(size));
        if (places > NEGLIGIBLE && room.suits(ask)) {
          turnoverOf(room).take(size, places);
          room.host.needed = true;
          left -= places;
          served = true;
        }
      }
    }

    /** Says whether new hosts take any of it. */
    private boolean addHosts() {
      long before = added;
      List<Offer> offers = offers();
      for (Offer offer : offers) {
        long count = Math.min(lacks(), slots.leftInRackOf(offer.node));
        placeOn(offer, partition.shortfall.fill(offer.kind, size, count, slots.perHost()));
      }
      for (Offer offer : offers) {
        addFor(offer, Math.min(lacks(), slots.leftInRackOf(offer.node)));
      }
      if (offers.isEmpty()) {
        guess();
      }
      return added > before;
    }

    /** One host of a kind that was never seen is enough to learn what it is really like. */
    private void guess() {
      List<Offer> guesses = catalogue().guessesFor(ask);
      if (guesses.isEmpty()) {
        partition.need.containersFittingNoNode += lacks();
      }
      for (Offer offer : guesses) {
        if (!partition.shortfall.hosts().containsKey(offer.kind)) {
          partition.shortfall.addEmpty(offer.kind, offer.kind.room(size.length), 1);
        }
      }
    }

    private void addFor(Offer offer, long count) {
      if (count > 0) {
        partition.shortfall.addFor(
            offer.kind, offer.kind.room(size.length), size, count, slots.perHost());
        placeOn(offer, count);
      }
    }

    private void placeOn(Offer offer, long count) {
      slots.occupy(offer.node, count);
      place(count);
    }

    private void place(long count) {
      left -= (double) count;
      added += count;
    }

    /** While an ask lacks places, it takes any that comes free on a host that suits it. */
    private void keepAll(NodeRooms rooms) {
      rooms
          .notNeeded(ask)
          .forEachRemaining(
              room -> room.host.needed |= slots.leftInRackOf(room.node) > 0 && room.suits(ask));
    }

    HostKind kindToGrowBy() {
      List<Offer> offers = offers();
      return offers.isEmpty() ? catalogue().commonestIn(ask.partition()) : offers.get(0).kind;
    }
  }
}
