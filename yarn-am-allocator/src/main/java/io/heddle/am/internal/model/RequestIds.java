package io.heddle.am.internal.model;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Allocation request ids: a marker byte, the CRC-32 of the group's name, and a 24-bit serial
 * number.
 *
 * <p>YARN keeps a container's id for life, so a later attempt can tell its group with no state of
 * its own. That attempt may run a later release: the layout must never change.
 *
 * <p>A ranked container has an id of its own, whose serial number is a set bit, 17 bits of rank and
 * 6 bits for the round.
 */
@InterfaceAudience.Private
public final class RequestIds {
  public static final int NO_RANK = -1;

  private static final long MARKER = 0x48;
  private static final int SERIAL_BITS = 24;

  /** Hadoop's client keeps a table for each id for ever, so a group's ids come round again. */
  private static final int CYCLE = 1024;

  /** One for the process, because several ContainerAllocators take turns on one client. */
  private static final AtomicInteger SERIAL = new AtomicInteger();

  private static final long RANKED = 1L << (SERIAL_BITS - 1);
  private static final int ROUND_BITS = 6;
  private static final long RANK_MASK = RANKED - (1L << ROUND_BITS);

  private RequestIds() {}

  /** Returns the part that all ids of a group have in common. */
  public static long keyOf(String groupName) {
    byte[] bytes = groupName.getBytes(StandardCharsets.UTF_8);
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length);
    return (MARKER << Integer.SIZE) | crc.getValue();
  }

  public static long keyIn(long id) {
    return id >>> SERIAL_BITS;
  }

  public static boolean isMarked(long id) {
    return keyIn(id) >>> Integer.SIZE == MARKER;
  }

  public static long next(long key) {
    return (key << SERIAL_BITS) | (SERIAL.incrementAndGet() & (CYCLE - 1));
  }

  /** Returns an id for a round of ranked containers, which is also that of its rank 0. */
  public static long nextRanked(long key) {
    return (next(key) & ~RANK_MASK) | RANKED;
  }

  public static long withRank(long round, int rank) {
    return round | ((long) rank << ROUND_BITS);
  }

  public static int rankIn(long id) {
    return (id & RANKED) == 0 ? NO_RANK : (int) ((id & RANK_MASK) >>> ROUND_BITS);
  }

  public static long roundIn(long id) {
    return (id & RANKED) == 0 ? id : id & ~RANK_MASK;
  }
}
