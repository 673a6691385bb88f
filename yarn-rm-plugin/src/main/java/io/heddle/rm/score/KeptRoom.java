package io.heddle.rm.score;

import io.heddle.rm.index.NodeIndex;
import io.heddle.rm.index.NodeState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The room that Spread keeps for large sizes, since spreading small containers evenly leaves no
 * node with a large gap. It keeps as many slots of each size as would be asked for if the free room
 * filled as the cluster has lately. Others take them only when nothing else fits.
 *
 * @param <N> the caller's handle on a node
 */
@InterfaceAudience.Private
public final class KeptRoom<N> {
  /** A size is large from this share, in any type, of the mean node that has the type. */
  private static final double LARGE = 0.25;

  private static final int MOST_SIZES = 16;
  private static final int PLANS_PER_GRANT_ON_EACH_NODE = 8;

  /** Old grants count half once there have been this many for each node. */
  private static final int HALF_LIFE = 32;

  /** Chance brings more of a size than its mean. */
  private static final double MARGIN = 1.5;

  /**
   * A job that wants all of a node's devices could never be seen to run, so one node in this many
   * is kept whole for it, of those with the most devices.
   */
  private static final int NODES_PER_WHOLE_NODE = 16;

  private final List<Size> sizes = new ArrayList<>();
  private final long[] smallest;
  private final double[] largeFrom;
  private IdentityHashMap<N, List<long[]>> slots = new IdentityHashMap<>();

  /** The size of the node with the most devices, if any has several. */
  private long @Nullable [] wholeNode;

  private double grants;
  private double memory;
  private int untilPlan;

  public KeptRoom(int types) {
    smallest = new long[types];
    largeFrom = new double[types];
    Arrays.fill(smallest, Long.MAX_VALUE);
  }

  /**
   * Counts a grant, and now and then chooses the slots anew.
   *
   * @return the nodes whose slots have changed, which the index must read again
   */
  public Collection<N> granted(long[] size, NodeIndex<N> index) {
    if (untilPlan == 0) {
      measure(index);
    }
    boolean news = count(size);
    if (!news && untilPlan-- > 0) {
      return new ArrayList<>(0);
    }
    int nodes = index.nodes().size();
    untilPlan = isIdle() ? nodes : nodes / PLANS_PER_GRANT_ON_EACH_NODE;
    if (grants > (double) HALF_LIFE * nodes) {
      grants /= 2;
      memory /= 2;
      sizes.removeIf(one -> (one.count /= 2) < 0.25);
    }
    IdentityHashMap<N, List<long[]>> old = slots;
    slots = plan(index);
    List<N> changed = new ArrayList<>();
    slots.forEach(
        (node, own) -> {
          if (!own.equals(old.remove(node))) {
            changed.add(node);
          }
        });
    changed.addAll(old.keySet());
    changed.retainAll(index.nodes());
    return changed;
  }

  /** Marks, in a node's fresh state, those of its slots that still fit. */
  public void mark(N node, NodeState state) {
    List<long[]> own = slots.isEmpty() ? null : slots.get(node);
    if (own != null) {
      own.forEach(state::keepIfFree);
    }
  }

  private boolean isIdle() {
    return sizes.isEmpty() && wholeNode == null;
  }

  /** Says whether the size is large and new. */
  private boolean count(long[] size) {
    grants++;
    memory += (double) size[0];
    boolean large = false;
    for (int type = 0; type < size.length; type++) {
      smallest[type] = Math.min(smallest[type], size[type]);
      large |= (double) size[type] >= largeFrom[type];
    }
    if (!large) {
      return false;
    }
    for (Size known : sizes) {
      if (Arrays.equals(known.amounts, size)) {
        known.count++;
        return false;
      }
    }
    boolean room = sizes.size() < MOST_SIZES;
    if (!room) {
      sizes.remove(Collections.min(sizes, Comparator.comparingDouble(one -> one.count)));
    }
    sizes.add(new Size(size.clone()));
    sizes.sort(Comparator.comparingDouble(one -> -largeness(one.amounts)));
    return room;
  }

  private double largeness(long[] size) {
    return IntStream.range(0, size.length)
        .mapToDouble(type -> (double) size[type] / largeFrom[type])
        .sum();
  }

  private static long devices(long[] amounts) {
    return Arrays.stream(amounts).skip(NodeState.FIRST_DEVICE).sum();
  }

  private void measure(NodeIndex<N> index) {
    long[] sum = new long[largeFrom.length];
    int[] owners = new int[sum.length];
    wholeNode = null;
    index.forEachOpen(
        (node, state) -> {
          for (int type = 0; type < sum.length; type++) {
            sum[type] += state.total(type);
            owners[type] += state.total(type) > 0 ? 1 : 0;
          }
          long[] total = IntStream.range(0, sum.length).mapToLong(state::total).toArray();
          if (devices(total) > (wholeNode == null ? 1 : devices(wholeNode))) {
            wholeNode = total;
          }
        });
    Arrays.setAll(
        largeFrom,
        type ->
            owners[type] == 0
                ? Double.POSITIVE_INFINITY
                : LARGE * (double) sum[type] / owners[type]);
  }

  /** The largest sizes go first, each slot to the node with the most memory left beside others. */
  private IdentityHashMap<N, List<long[]>> plan(NodeIndex<N> index) {
    IdentityHashMap<N, List<long[]>> planned = new IdentityHashMap<>();
    if (isIdle()) {
      return planned;
    }
    List<Space<N>> spaces = new ArrayList<>();
    index.forEachOpen((node, state) -> spaces.add(new Space<>(node, state, spaces.size())));
    double free = spaces.stream().mapToDouble(space -> (double) space.left[0]).sum();
    if (wholeNode != null) {
      keep(wholeNode, Math.floorDiv(index.nodes().size(), NODES_PER_WHOLE_NODE), spaces, planned);
    }
    for (Size size : sizes) {
      if (!Arrays.equals(size.amounts, smallest)) {
        keep(size.amounts, MARGIN * size.count * free / memory, spaces, planned);
      }
    }
    return planned;
  }

  private void keep(
      long[] size, double count, List<Space<N>> spaces, Map<N, List<long[]>> planned) {
    PriorityQueue<Space<N>> fitting =
        spaces.stream()
            .filter(space -> space.holds(size))
            .collect(Collectors.toCollection(PriorityQueue::new));
    for (int kept = 0; kept < count && !fitting.isEmpty(); kept++) {
      Space<N> space = fitting.remove();
      Arrays.setAll(space.left, type -> space.left[type] - size[type]);
      planned.computeIfAbsent(space.node, none -> new ArrayList<>(1)).add(size);
      if (space.holds(size)) {
        fitting.add(space);
      }
    }
  }

  private static final class Size {
    final long[] amounts;
    double count = 1;

    Size(long[] amounts) {
      this.amounts = amounts;
    }
  }

  /** What a plan has left of one node's free room. */
  private static final class Space<N> implements Comparable<Space<N>> {
    final N node;
    final long[] left;
    private final int position;

    Space(N node, NodeState state, int position) {
      this.node = node;
      this.left = new long[state.types()];
      this.position = position;
      Arrays.setAll(left, state::free);
    }

    boolean holds(long[] size) {
      return IntStream.range(0, size.length).allMatch(type -> size[type] <= left[type]);
    }

    @Override
    public int compareTo(Space<N> other) {
      return left[0] != other.left[0]
          ? Long.compare(other.left[0], left[0])
          : Integer.compare(position, other.position);
    }
  }
}
