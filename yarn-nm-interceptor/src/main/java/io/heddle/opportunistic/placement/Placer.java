package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/** One round of placement: one attempt's waiting asks on the nodes that its NodeManager knows. */
@InterfaceAudience.Private
public final class Placer {
  /** An older report may hide idle nodes, so nothing is sent to queue on the strength of it. */
  static final long MAX_AGE_TO_QUEUE_MILLIS = 5000;

  /** The most stand-ins in one round. */
  public static final int MAX_STAND_INS = 256;

  /** A request gets one stand-in for each container and these on top, in case they fail too. */
  private static final int EXTRA_STAND_INS = 3;

  private final AskBook book;
  private final Rules rules;
  private final Set<String> blacklist;
  private final Set<AskKey> hostsOnly;
  private final int limit;
  private final List<Placement> placed = new ArrayList<>();
  private int placedToRun;
  private int queueingStopsAt;

  /**
   * Prepares a round.
   *
   * @param blacklist node and rack names to avoid
   * @param hostsOnly requests that in this round take only the hosts that they name
   * @param limit the most containers to place
   */
  public Placer(
      AskBook book, Rules rules, Set<String> blacklist, Set<AskKey> hostsOnly, int limit) {
    this.book = book;
    this.rules = rules;
    this.blacklist = blacklist;
    this.hostsOnly = hostsOnly;
    this.limit = limit;
  }

  List<Placement> place(List<Candidate> known, boolean wholeCluster, Random random) {
    // Where a part of the cluster had this much idle room, the next sample will have some too,
    // which beats a queue.
    queueingStopsAt = wholeCluster ? Integer.MAX_VALUE : Math.max(1, known.size() / 8);
    Set<Candidate> open = new LinkedHashSet<>();
    for (Candidate node : known) {
      if (!blacklist.contains(node.load.site.name) && !blacklist.contains(node.load.site.rack)) {
        open.add(node);
      }
    }
    List<Candidate> awaited = new ArrayList<>();
    Set<List<Object>> hopeless = new HashSet<>();
    List<Search> searches = new ArrayList<>();
    int priority = Integer.MIN_VALUE;
    for (Ask total : book.totals(Integer.MAX_VALUE)) {
      if (total.key.priority != priority) {
        // Otherwise small containers would take each gap that a more urgent one is waiting for.
        awaited.forEach(open::remove);
        awaited.clear();
        priority = total.key.priority;
      }
      if (placed.size() >= limit || open.isEmpty()) {
        break;
      }
      Size size = rules.normalise(total.key.size);
      String partition = rules.partitionOf(total.label);
      List<Object> shape = Arrays.asList(size, partition);
      if (size == null || hopeless.contains(shape)) {
        continue;
      }
      Search search = new Search(total, size, partition, wholeCluster, random);
      searches.add(search);
      boolean anyNodeWillDo = total.relaxLocality && search.request.asks().size() == 1;
      if (!search.fill(open)) {
        open.stream().filter(search::couldUse).forEach(awaited::add);
        if (anyNodeWillDo && !hostsOnly.contains(total.key)) {
          hopeless.add(shape);
        }
      }
    }
    // Stand-ins come last, so that they take only room that nothing else wants.
    int end = placed.size() + MAX_STAND_INS;
    for (Search search : searches) {
      search.addStandIns(open, end);
    }
    return placed;
  }

  /** The search for the nodes of one request. */
  private final class Search {
    private final Ask total;
    private final Request request;
    private final Size size;
    private final String partition;
    private final Locality worst;
    private final Random random;
    private boolean byChance;
    private int toRun;

    Search(Ask total, Size size, String partition, boolean wholeCluster, Random random) {
      this.byChance = !wholeCluster;
      this.random = random;
      this.total = total;
      this.request = book.copyOf(total.key);
      this.size = size;
      this.partition = partition;
      this.worst = hostsOnly.contains(total.key) ? Locality.HOST : Locality.ANYWHERE;
    }

    /** Places what it can, and says whether that was all. */
    boolean fill(Collection<Candidate> nodes) {
      take(nodes, limit, false);
      return request.total() == null;
    }

    /**
     * Only the total is raised, so whichever containers are recorded, hosts' and racks' caps hold.
     */
    void addStandIns(Collection<Candidate> nodes, int end) {
      if (toRun > 0 && placed.size() < end) {
        request.set(
            new Ask(
                total.key, total.place, toRun + EXTRA_STAND_INS, total.relaxLocality, total.label));
        byChance = true;
        take(nodes, end, true);
      }
    }

    private void take(Collection<Candidate> nodes, int end, boolean standIns) {
      PriorityQueue<NodeRank> ranks = new PriorityQueue<>();
      nodes.forEach(node -> addRank(node, ranks));
      while (request.total() != null && placed.size() < end && !ranks.isEmpty()) {
        NodeRank best = ranks.remove();
        if (best.queue > 0 && (standIns || placedToRun >= queueingStopsAt)) {
          break;
        }
        Site site = best.node.load.site;
        // A container on another node may have used up this one's host or rack count. That only
        // ever makes a rank worse, so it is enough to check the best.
        if (best.locality == request.localityOf(site.name, site.rack)) {
          Intent intent = standIns ? Intent.STAND_IN : best.queue > 0 ? Intent.QUEUE : Intent.RUN;
          placed.add(new Placement(total.key, size, site, intent));
          if (intent == Intent.RUN) {
            toRun++;
            placedToRun++;
          }
          best.node.load = best.node.load.plus(size);
          request.take(site.name, site.rack);
        }
        addRank(best.node, ranks);
      }
    }

    /** Whether the node would do once its opportunistic containers have ended. */
    boolean couldUse(Candidate node) {
      Site site = node.load.site;
      return (site.partition.equals(partition) || (partition.isEmpty() && site.nonExclusive))
          && size.fitsIn(node.load.room)
          && request.localityOf(site.name, site.rack) != Locality.EXCLUDED;
    }

    private void addRank(Candidate node, PriorityQueue<NodeRank> ranks) {
      int queue = node.load.queueWith(size);
      if (queue == NodeLoad.NO_ROOM || !couldUse(node)) {
        return;
      }
      Site site = node.load.site;
      Locality locality = request.localityOf(site.name, site.rack);
      boolean borrowed = !site.partition.equals(partition);
      boolean mayQueue = !borrowed && node.ageMillis <= MAX_AGE_TO_QUEUE_MILLIS;
      if (locality.compareTo(worst) <= 0 && (queue == 0 || mayQueue)) {
        double spare = node.load.spare(size);
        double lot = random.nextDouble();
        // The roomiest nodes are in many NodeManagers' samples, and would be every one's first
        // choice.
        // Ranking by this instead draws each idle place with the same chance.
        double room = byChance && queue == 0 ? Math.log(lot) / spare : spare;
        ranks.add(new NodeRank(node, queue, locality, borrowed, room, lot));
      }
    }
  }
}
