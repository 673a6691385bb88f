package io.heddle.rm.feature.autoscale;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * What an autoscaler should do at one moment. The public fields are the JSON of {@code
 * /heddle/hosts}, which docs/autoscaling.md describes. It does not change once it is given out.
 */
@InterfaceAudience.Private
public final class HostAdvice {
  public final long takenAt;

  public final List<Order> add = new ArrayList<>();

  /** Marked hosts that are needed again. {@link #add} counts on them. */
  public final List<String> unmark = new ArrayList<>();

  /** The best first. Any part of the list may be followed. */
  public final List<Spare> mark = new ArrayList<>();

  /** Marked hosts that hold nothing, and are not needed. */
  public final List<String> remove = new ArrayList<>();

  /** Hosts that report, and are neither marked nor being decommissioned. */
  public final List<String> inService = new ArrayList<>();

  public final List<Draining> draining = new ArrayList<>();
  public final List<Broken> broken = new ArrayList<>();

  // The hosts in service that are not needed, by what would be lost with them.
  public final List<String> empty = new ArrayList<>();
  public final List<String> shuffleOnly = new ArrayList<>();
  public final List<InUse> cheapestToDrain = new ArrayList<>();

  public long hostsNeeded;
  public final List<PartitionNeed> partitions = new ArrayList<>();

  HostAdvice(long takenAt) {
    this.takenAt = takenAt;
  }

  /** So many more hosts of one kind. Hosts that have not registered yet are not allowed for. */
  public static final class Order {
    /** The same text whenever the other fields but the count are the same. */
    public final String kind;

    public final long count;
    public final String partition;

    /** By resource type, such as {@code memory-mb}. */
    public final Map<String, Long> size;

    public final Map<String, String> attributes;

    /** Null where any rack will do. */
    public final @Nullable String rack;

    Order(
        String kind,
        long count,
        String partition,
        Map<String, Long> size,
        Map<String, String> attributes,
        @Nullable String rack) {
      this.kind = kind;
      this.count = count;
      this.partition = partition;
      this.size = size;
      this.attributes = attributes;
      this.rack = rack;
    }
  }

  /** A host that the cluster can do without. */
  public static final class Spare {
    public final String host;

    /**
     * Since its last container ended or, if it has some, since the others have had room for them.
     */
    public final long idleSeconds;

    Spare(String host, long idleSeconds) {
      this.host = host;
      this.idleSeconds = idleSeconds;
    }
  }

  /** A host that is marked, or is being decommissioned, and what it still holds. */
  public static final class Draining {
    public final String host;
    public final boolean marked;
    public final boolean decommissioning;
    public final int containers;
    public final int masters;
    public final boolean shuffleData;

    Draining(
        String host,
        boolean marked,
        boolean decommissioning,
        int containers,
        int masters,
        boolean shuffleData) {
      this.host = host;
      this.marked = marked;
      this.decommissioning = decommissioning;
      this.containers = containers;
      this.masters = masters;
      this.shuffleData = shuffleData;
    }
  }

  /** A host that cannot be counted on. */
  public static final class Broken {
    public final String host;

    /** One of silent, unhealthy, lost and failing. */
    public final String state;

    public final String reason;

    Broken(String host, String state, String reason) {
      this.host = host;
      this.state = state;
      this.reason = reason;
    }
  }

  /** A host with containers. */
  public static final class InUse {
    public final String host;
    public final int containers;
    public final int masters;
    public final long workSeconds;

    InUse(String host, int containers, int masters, long workSeconds) {
      this.host = host;
      this.containers = containers;
      this.masters = masters;
      this.workSeconds = workSeconds;
    }
  }

  /** What one partition lacks. */
  public static final class PartitionNeed {
    public final String name;
    public long hostsNeeded;
    public long containersFittingNoNode;

    PartitionNeed(String name) {
      this.name = name;
    }
  }
}
