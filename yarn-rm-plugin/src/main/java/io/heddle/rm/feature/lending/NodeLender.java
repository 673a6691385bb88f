package io.heddle.rm.feature.lending;

import io.heddle.common.borrow.Borrower;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides for one node. With the margin {@code m}, it lends while the window's use and the young
 * containers stay under {@code 1 - m} of both the machine and the node's size. It takes back what
 * is above {@code 1 - m/2} of the machine, or will be by the next sample, or is above the node's
 * size, and then rests. Unless its NodeManager guards the machine, it also leaves room for a {@link
 * SuddenRise}.
 *
 * @param <C> the caller's handle on a container
 */
final class NodeLender<C> {
  /** After a longer silence, the window begins again. */
  private static final long LONGEST_GAP_MILLIS = 30_000;

  /** Real measurements never stay the same for so long; a dead monitor's do. */
  private static final long FROZEN_MILLIS = 120_000;

  /** How long after a victim's exit even an unchanged sample is taken to show it. */
  private static final long SAMPLED_MILLIS = 10_000;

  /** A rest lasts a window, and doubles up to this many while take-backs recur. */
  private static final int LONGEST_REST = 8;

  /** After a restart of either daemon, word of a guard may take so long to come. */
  private static final long GUARD_AWAITED_MILLIS = 10_000;

  private static final long NEVER = Long.MAX_VALUE;

  private final List<Victim<C>> victims = new ArrayList<>(0);
  private final Climb climb = new Climb();
  private final SuddenRise suddenRise = new SuddenRise();
  private long unguardedSince = NEVER;
  private Sample sample = new Sample(0, 0, 0, 0);
  private @Nullable UsageWindow window;
  private long heardAt;
  private long changedAt;
  private long cpuPressedSince = NEVER;
  private long restUntil = Long.MIN_VALUE;
  private int restWindows = 1;

  /** What the latest offer would have been but for the CPU load, if that made it none. */
  long withheldMb;

  // What a dry run takes to be borrowed: the most that it has offered lately.
  private long assumedMb;
  private long assumedUntil;

  /** Takes in a heartbeat. */
  void observe(Sample latest, Room allocated, boolean guarded, LendingSettings settings, long now) {
    if (!latest.repeats(sample)) {
      changedAt = now;
    }
    if (latest.usedMb <= 0 || now - changedAt > Math.max(FROZEN_MILLIS, settings.windowMillis)) {
      window = null;
    } else {
      if (window == null || !isFresh(now) || window.millis != settings.windowMillis) {
        window = new UsageWindow(settings.windowMillis, now);
        cpuPressedSince = NEVER;
      }
      window.add(latest, now);
    }
    climb.observe(latest.usedMb, !victims.isEmpty(), now);
    boolean pressed = settings.watchesCpu && latest.cpu > takeBackLine(settings);
    cpuPressedSince = pressed ? Math.min(cpuPressedSince, now) : NEVER;
    sample = latest;
    heardAt = now;
    unguardedSince = guarded ? NEVER : Math.min(unguardedSince, now);
    if (window != null) {
      suddenRise.observe(usedShareOf(allocated), now);
    }
  }

  boolean isFresh(long now) {
    return now - heardAt <= LONGEST_GAP_MILLIS;
  }

  /**
   * What the node can lend beside what is borrowed already.
   *
   * @param young the containers whose use says nothing yet; asked only if it matters
   */
  Room offer(
      Room size,
      Room allocated,
      Room borrowed,
      Supplier<Room> young,
      LendingSettings settings,
      long now) {
    withheldMb = 0;
    if (window == null || !window.isFull(now) || !isFresh(now) || now < restUntil) {
      return Room.NONE;
    }
    double line = 1 - settings.margin;
    double spareMb =
        Math.min(
            line * sample.machineMb - window.machineMb(),
            line * size.memoryMb - window.containersMb());
    double spareCpu = line - Math.max(window.cpu(), sample.cpu);
    long mostMb = Math.round((settings.memoryRatio - 1) * size.memoryMb) - borrowed.memoryMb;
    if (spareMb <= 0 || mostMb <= 0 || (settings.watchesCpu && spareCpu <= 0)) {
      withheldMb = Math.max(0, Math.min(mostMb, (long) spareMb));
      return Room.NONE;
    }
    Room unknown = young.get();
    if (unguardedSince != NEVER) {
      double rise =
          SuddenRise.fromRestMb(
              (double) (allocated.memoryMb - unknown.memoryMb), window.containersMb());
      spareMb =
          Math.min(spareMb, takeBackLine(settings) * sample.machineMb - window.machineMb() - rise);
    }
    long memory = Math.min(mostMb, (long) spareMb - unknown.memoryMb);
    long vcores = Math.round((settings.cpuRatio - 1) * size.vcores) - borrowed.vcores;
    if (settings.watchesCpu) {
      vcores = Math.min(vcores, (long) (spareCpu * size.vcores) - unknown.vcores);
    }
    return memory <= 0 ? Room.NONE : new Room(memory, Math.max(0, vcores));
  }

  /**
   * The containers to kill now. One that is not measured alone is taken to use the average share of
   * its size. Victims count as gone until a sample can show that they are.
   *
   * @param borrowers asked only if use is too high
   * @param hasLeft whether the node has reported a container's exit
   */
  List<BorrowedContainer<C>> takeBack(
      Room size,
      Room allocated,
      Supplier<List<BorrowedContainer<C>>> borrowers,
      Predicate<C> hasLeft,
      LendingSettings settings,
      long now) {
    victims.removeIf(victim -> victim.isOutOfSample(hasLeft, changedAt, now));
    double excessCpu =
        cpuPressedSince <= now - settings.windowMillis ? sample.cpu - takeBackLine(settings) : 0;
    double moreMb = 0;
    long stayingMb = allocated.memoryMb;
    for (Victim<C> victim : victims) {
      moreMb -= victim.usedMb;
      excessCpu -= victim.cpu;
      stayingMb -= victim.leftAt == NEVER ? victim.sizeMb : 0;
    }
    double excessMb = excessMb(size, moreMb, settings);
    double shortOfRiseMb = shortOfRiseMb((double) stayingMb, moreMb, now);
    if (window == null || (excessMb <= 0 && shortOfRiseMb <= 0 && excessCpu <= 0)) {
      return Collections.emptyList();
    }

    double share = usedShareOf(allocated);
    double cpuPerVcore = sample.cpu / Math.max(1, allocated.vcores);
    // A victim also takes its part of a rise with it.
    ToDoubleFunction<BorrowedContainer<C>> freesMb =
        one -> {
          double used = one.freesMb(share);
          return shortOfRiseMb > 0 && excessMb <= 0
              ? used + suddenRise.aheadMb((double) one.size.memoryMb, used)
              : used;
        };
    List<BorrowedContainer<C>> chosen =
        Borrower.toCover(
            borrowers.get(),
            Math.max(excessMb, shortOfRiseMb),
            freesMb,
            excessCpu,
            one -> one.freesCpu(cpuPerVcore));
    for (BorrowedContainer<C> one : chosen) {
      victims.add(
          new Victim<>(
              one.container, one.size.memoryMb, one.freesMb(share), one.freesCpu(cpuPerVcore)));
    }
    if (!chosen.isEmpty()) {
      rest(settings, now);
    }
    return chosen;
  }

  /**
   * For a dry run: the memory that would be taken back now, had all that was offered been borrowed
   * by containers like the node's own.
   */
  long wouldTakeBackMb(Room size, Room allocated, Room offer, LendingSettings settings, long now) {
    if (offer.memoryMb >= assumedMb || now > assumedUntil) {
      assumedMb = offer.memoryMb;
      assumedUntil = now + settings.windowMillis;
    }
    if (window == null || assumedMb == 0 || allocated.memoryMb == 0) {
      return 0;
    }
    double share = usedShareOf(allocated);
    double forRise =
        shortOfRiseMb((double) (allocated.memoryMb + assumedMb), assumedMb * share, now)
            / (share + suddenRise.aheadMb(1, share));
    double forUse = excessMb(size, assumedMb * share, settings) / share;
    long taken = Math.min(assumedMb, (long) Math.max(forRise, forUse));
    if (taken <= 0) {
      return 0;
    }
    assumedMb -= taken;
    rest(settings, now);
    return taken;
  }

  /**
   * In a climb, the next chance to act is a sample away, and its victims live for about one more.
   */
  private double excessMb(Room size, double moreMb, LendingSettings settings) {
    double rise = (double) climb.mbPerSample();
    double onMachine =
        sample.usedMb
            + moreMb
            + rise
            - Math.min(takeBackLine(settings) * sample.machineMb, sample.machineMb - rise);
    return sample.containersMb > 0
        ? Math.max(onMachine, sample.containersMb + moreMb - size.memoryMb)
        : onMachine;
  }

  /** What an unguarded machine would lack in a sudden rise, if containers used so much more. */
  private double shortOfRiseMb(double allocatedMb, double moreMb, long now) {
    if (unguardedSince > now - GUARD_AWAITED_MILLIS) {
      return 0;
    }
    double ahead = suddenRise.aheadMb(allocatedMb, sample.containersAtMost() + moreMb);
    return sample.usedMb + moreMb + ahead - sample.machineMb;
  }

  private double usedShareOf(Room allocated) {
    return Math.min(1, (double) sample.containersAtMost() / Math.max(1, allocated.memoryMb));
  }

  /** Lends nothing for a while, since room has had to be taken back. */
  void rest(LendingSettings settings, long now) {
    if (now >= restUntil) {
      boolean recurs = now - LONGEST_REST * settings.windowMillis < restUntil;
      restWindows = recurs ? Math.min(LONGEST_REST, 2 * restWindows) : 1;
    }
    restUntil = now + restWindows * settings.windowMillis;
  }

  private static double takeBackLine(LendingSettings settings) {
    return 1 - settings.margin / 2;
  }

  /** A container that was taken back, and what it is thought to have used. */
  private static final class Victim<C> {
    final long sizeMb;
    final double usedMb;
    final double cpu;
    private final C container;
    long leftAt = NEVER;

    Victim(C container, long sizeMb, double usedMb, double cpu) {
      this.sizeMb = sizeMb;
      this.container = container;
      this.usedMb = usedMb;
      this.cpu = cpu;
    }

    /** The sample that comes with the report of its exit may be older than the exit. */
    boolean isOutOfSample(Predicate<C> hasLeft, long sampledAt, long now) {
      if (leftAt == NEVER && hasLeft.test(container)) {
        leftAt = now;
      }
      return leftAt < sampledAt || leftAt <= now - SAMPLED_MILLIS;
    }
  }
}
