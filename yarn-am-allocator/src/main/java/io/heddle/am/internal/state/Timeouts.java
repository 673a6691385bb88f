package io.heddle.am.internal.state;

import java.util.Random;
import org.apache.hadoop.classification.InterfaceAudience;

/** Every wait of the allocator's own, in milliseconds, as a multiple of the heartbeat interval. */
@InterfaceAudience.Private
public final class Timeouts {
  public static final Timeouts DEFAULT = new Timeouts(1000, 30_000, 600_000);

  public final long beat;

  /** The time between a NodeManager's tries to reach an RM that is down. */
  private final long reconnect;

  /** How long the RM waits for a silent node. */
  private final long expiry;

  public Timeouts(long beat, long reconnect, long expiry) {
    this.expiry = expiry;
    this.beat = beat;
    this.reconnect = reconnect;
  }

  /** How long an ask takes to go out, be placed and come back. */
  long settle() {
    return 3 * beat;
  }

  /** How long a round may stay unanswered: 5, 10, 20 and then 30 beats. */
  long timeout(int fruitlessRounds) {
    return Math.min(5 * doubled(fruitlessRounds), 30) * beat;
  }

  /** How long a withdrawal takes to go out and to bring back the grants that it crossed. */
  long drain() {
    return beat + beat / 2;
  }

  /** The pause after rounds that brought nothing: 1, 2, 4 and then 8 beats. */
  long backOff(int fruitlessRounds) {
    return fruitlessRounds == 0 ? 0 : doubled(fruitlessRounds - 1) * beat;
  }

  /** How long hosts that did not answer count as silent: 20, 40, 80 and then 160 beats. */
  long silence(int earlierTimes) {
    return 20 * doubled(earlierTimes) * beat;
  }

  /** How long a gang keeps part of its containers while no more come: 15 to 30 beats. */
  long partialHold(Random random) {
    return (long) (15 * beat * (1 + random.nextDouble()));
  }

  /** How long a gang that has met others lets them go first: up to 16, 32 and then 64 beats. */
  long turn(int collisions, Random random) {
    return (long) (8 * doubled(collisions) * beat * random.nextDouble());
  }

  /** How long room must stay free to show that nobody is queueing for it. */
  long idleRoom() {
    return 10 * beat;
  }

  /**
   * How long a gang asks for busy hosts while none comes: 30 to 60 beats, later up to 4 times that.
   */
  long reservation(int earlierTimes, Random random) {
    return 2 * doubled(Math.min(earlierTimes, 2)) * partialHold(random);
  }

  /** How long the scheduler may gather room on hosts that a gang has chosen: 240 to 480 beats. */
  long gathering(Random random) {
    return 16 * partialHold(random);
  }

  /** The time until it asks for them again: 120 to 240 beats, later up to 8 times that. */
  long betweenReservations(int earlierTimes, Random random) {
    return 8 * doubled(earlierTimes) * partialHold(random);
  }

  /** The time between node reports. It grows with the wait and the cluster, to spare the RM. */
  long refresh(long waited, int hosts) {
    return Math.min(10 * beat, Math.max(waited / 10, beat * Math.max(1, hosts / 1000)));
  }

  /**
   * The time between comparisons with the RM's books. It grows with the nodes and containers, and
   * is long after a refusal, which Hadoop logs at both ends.
   */
  long audit(int items, boolean refused) {
    return (refused ? 1800 : Math.max(30, items / 20)) * beat;
  }

  /**
   * How long a node may take to find a restarted RM. However fast the heartbeats, that is several
   * tries.
   */
  long recovery() {
    return Math.max(120 * beat, 4 * reconnect);
  }

  /** How long a node may stay away before an RM that had not restarted would call it lost. */
  long nodeLoss() {
    return Math.max(recovery(), expiry);
  }

  /** How long a read must take to suggest that the RM was down meanwhile. */
  long outage() {
    return recovery() / 4;
  }

  /** How long a group leaves an earlier attempt's containers their places, if it has no other. */
  long sparing() {
    return 60 * beat;
  }

  /** How long the RM must be silent about a victim, for its next warning to be a new one. */
  long warning() {
    return 30 * beat;
  }

  /** How long after a withdrawal a failure may still arrive that the round had caused. */
  long echo() {
    return 10 * beat;
  }

  private static long doubled(int times) {
    return 1L << Math.min(times, 3);
  }
}
