package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Usage.Share;
import java.io.IOException;
import java.util.List;

/**
 * Judges a cluster whose tasks come and go, and which therefore never settles. Once things get no
 * better on Heddle, stock takes over, and the averages of the two are compared.
 */
final class TurnoverChecks {
  private static final int MOST_STRETCHES = 10;

  /** A reservation may wait out its patience, twice, before a large ask gets its next node. */
  private static final int STRETCHES_WITHOUT_GAIN = 3;

  /** Of a guarantee, or of what a job holds. Averages differ by so much by chance. */
  private static final double CHANCE = 0.05;

  /** Likewise, and no chance explains so much. */
  private static final double MUCH = 0.25;

  private static final int MANY_KILLS = 6;

  private final Stage stage;
  private final Usage heddle;
  private final List<Job> jobs;

  /** The waits of queues that are well below their guarantees. */
  private final List<Wait> owed;

  /** Whether much room lies idle while asks wait, and no job has a rule. */
  private final boolean idle;

  /** What gangs hold of their own queues' guarantees. The restart frees it. */
  private final long gatheredMb;

  private TurnoverChecks(Stage stage, Usage heddle) {
    this.stage = stage;
    this.heddle = heddle;
    this.jobs = stage.liveJobs();
    this.gatheredMb =
        jobs.stream()
            .filter(Job::awaitsWholeGang)
            .flatMap(
                job ->
                    job.inScheduler().getLiveContainers().stream()
                        .filter(one -> !one.isAMContainer() && job.queue().getUsedCapacity() <= 1))
            .mapToLong(one -> one.getAllocatedResource().getMemorySize())
            .sum();
    List<Wait> waits =
        Wait.all(stage).stream()
            .filter(wait -> isFree(wait.job()) && !sharesQueueWithGang(wait))
            .toList();
    this.owed =
        waits.stream()
            .filter(wait -> heddle.of(shareOf(wait)) < 1 - MUCH && guaranteeMb(shareOf(wait)) > 0)
            .toList();
    long size = stage.scheduler().getClusterResource().getMemorySize();
    this.idle =
        jobs.stream().allMatch(this::isFree)
            && !waits.isEmpty()
            && heddle.totalMb() < (1 - MUCH) * (double) size;
  }

  /** Returns whether stock has taken over. */
  static boolean run(Stage stage) throws IOException {
    if (stage.liveJobs().stream().flatMap(job -> job.asks().stream()).noneMatch(Ask::turnsOver)) {
      return false;
    }
    Usage heddle = whenNoBetter(stage);
    Books.addUp(stage);
    return stage.isHeddle() && stage.setup.steers() && new TurnoverChecks(stage, heddle).askStock();
  }

  private static Usage whenNoBetter(Stage stage) {
    Usage usage = new Usage(stage);
    for (int stretch = 1, flat = 0;
        stretch < MOST_STRETCHES && flat < STRETCHES_WITHOUT_GAIN;
        stretch++) {
      Usage before = usage;
      usage = new Usage(stage);
      if (!new TurnoverChecks(stage, usage).isSuspect()) {
        break;
      }
      flat = gains(usage, before) ? 0 : flat + 1;
    }
    return usage;
  }

  private static boolean gains(Usage usage, Usage before) {
    return usage.ofGuarantee.keySet().stream()
        .anyMatch(one -> usage.of(one) > before.of(one) + CHANCE);
  }

  private boolean isSuspect() {
    return !owed.isEmpty() || idle || heddle.killsBeyondTurnover >= MANY_KILLS;
  }

  private boolean askStock() throws IOException {
    if (!isSuspect()) {
      return false;
    }
    Takeover takeover = new Takeover(stage);
    stage.pass(Usage.SECONDS);
    Usage stock = new Usage(stage);
    if (!takeover.hasFreedRoom() && !takeover.hasAdmittedMore()) {
      owed.forEach(wait -> guaranteeHolds(wait, stock));
      isAsBusy(stock);
      killsAreFew(stock);
    }
    return true;
  }

  private void guaranteeHolds(Wait wait, Usage stock) {
    Share share = shareOf(wait);
    double gain = stock.of(share) - heddle.of(share);
    // Less than one container can be chance, unless it is nearly all that the job would get.
    boolean starves = heddle.of(wait.job()) < MUCH * stock.of(wait.job());
    if (gain > MUCH
        && (starves || gain > Usage.partOf(share, wait.size(), stage.scheduler()))
        && lostMb(stock) + gatheredMb < gain * guaranteeMb(share) / 2) {
      stage.ledger.fail(
          Check.GUARANTEES_HOLD_IN_TURNOVER,
          "%s holds %.0f%% of its guarantee while %s waits, and on stock %.0f%%",
          share.queue(),
          100 * heddle.of(share),
          wait,
          100 * stock.of(share));
    }
  }

  private void isAsBusy(Usage stock) {
    if (idle && heddle.totalMb() < (1 - MUCH) * stock.totalMb() && !anyJobLoses(stock, MUCH)) {
      stage.ledger.fail(
          Check.AS_BUSY_IN_TURNOVER,
          "tasks hold %.0f MB, and on stock %.0f",
          heddle.totalMb(),
          stock.totalMb());
    }
  }

  private void killsAreFew(Usage stock) {
    if (heddle.killsBeyondTurnover >= MANY_KILLS
        && stock.kills < MUCH * heddle.kills
        && !anyJobLoses(stock, CHANCE)) {
      stage.ledger.fail(
          Check.FEW_KILLS_IN_TURNOVER,
          "%d kills serve no job better than stock's %d in as long",
          heddle.kills,
          stock.kills);
    }
  }

  /** What queues lose of their guarantees on stock. */
  private double lostMb(Usage stock) {
    return heddle.ofGuarantee.keySet().stream()
        .mapToDouble(one -> Math.max(0, heddle.of(one) - stock.of(one)) * guaranteeMb(one))
        .sum();
  }

  private double guaranteeMb(Share share) {
    return (double) share.guarantee(stage.scheduler()).getMemorySize();
  }

  private boolean anyJobLoses(Usage stock, double part) {
    return jobs.stream().anyMatch(job -> stock.of(job) < (1 - part) * heddle.of(job));
  }

  /** Stock would break a cap, and serve a gang in part. */
  private boolean isFree(Job job) {
    return !new Rules(stage, job).any() && !job.awaitsWholeGang();
  }

  /** What a gang has gathered, stock would have given it to run. */
  private boolean sharesQueueWithGang(Wait wait) {
    return jobs.stream()
        .anyMatch(
            job ->
                (job.awaitsWholeGang() || hasGathered(job))
                    && job.queue().equals(wait.job().queue()));
  }

  /** Also for a gang that has shrunk to its asks. */
  private static boolean hasGathered(Job job) {
    return job.gang() > 1
        && job.held().isEmpty()
        && job.inScheduler().getLiveContainers().stream().anyMatch(one -> !one.isAMContainer());
  }

  private static Share shareOf(Wait wait) {
    return new Share(wait.job().queue().getQueuePath(), wait.label());
  }
}
