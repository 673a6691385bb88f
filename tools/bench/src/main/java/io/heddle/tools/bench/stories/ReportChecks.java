package io.heddle.tools.bench.stories;

import io.heddle.tools.cluster.ClusterException;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Judges what jobs and their owners are told. */
final class ReportChecks {
  private ReportChecks() {}

  static void headroomIsTrue(Stage stage) {
    for (Job job : stage.liveJobs()) {
      // Hadoop adds up the headroom of all the partitions in which a job has asked.
      boolean unlabelled = job.asks().stream().allMatch(ask -> ask.label.isEmpty());
      if (!job.isRegistered() || job.asks().isEmpty() || !unlabelled || stage.setup.lends()) {
        continue;
      }
      long told = job.headroom().getMemorySize();

      for (CSQueue queue : Limits.chain(job.queue())) {
        if (exceeds(stage, job.headroom(), left(queue))) {
          stage.ledger.fail(
              Check.HEADROOM_IS_TRUE,
              "%s is told %d MB, and the maximum of %s leaves %d",
              job.name,
              told,
              queue.getQueuePath(),
              left(queue).getMemorySize());
        }
      }
    }
  }

  static void headroomShowsCap(Stage stage) {
    List<Wait> waits = Wait.all(stage);
    for (Wait wait : waits) {
      long told = wait.job().headroom().getMemorySize();
      if (told >= wait.size().getMemorySize()
          && waits.stream()
              .filter(one -> one.job().equals(wait.job()))
              .allMatch(one -> new Prospects(stage, one).isAtCap())) {
        stage.ledger.fail(
            Check.HEADROOM_SHOWS_CAP,
            "%s is at its cap on every node, and is told %d MB",
            wait.job().name,
            told);
      }
    }
  }

  static void waitsHaveCauses(Stage stage) {
    for (Wait wait : Wait.all(stage)) {
      List<String> causes = causes(stage, wait.job());
      if (causes.isEmpty() || causes.contains("next-pass")) {
        stage.ledger.fail(
            Check.WAIT_HAS_CAUSE, "%s waits, and its job's causes are %s", wait, causes);
      }
    }
  }

  static void lastWordsAreTheirOwn(Stage stage) {
    for (Job job : stage.allJobs()) {
      RMApp app = job.app.rmApp();
      if (app.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED
          && app.getDiagnostics().toString().contains("Heddle: it has waited")) {
        stage.ledger.fail(
            Check.LAST_WORD_IS_ITS_OWN,
            "%s has succeeded, and still has the note of a wait",
            job.name);
      }
    }
  }

  static List<String> causes(Stage stage, Job job) {
    return asksOf(stage, job).stream()
        .map(
            ask ->
                ClusterException.attempt(
                    "read a cause", () -> FieldUtils.readField(ask, "cause", true)))
        .map(cause -> cause.toString().toLowerCase(Locale.ROOT).replace('_', '-'))
        .toList();
  }

  /**
   * What {@code heddle why} would say. The page takes longer to start than a story to play, so this
   * asks what stands behind it, by name, which works for an earlier release's jar too.
   */
  static List<?> asksOf(Stage stage, Job job) {
    if (!stage.isHeddle()) {
      return List.of();
    }
    return ClusterException.attempt(
        "ask why " + job.name + " waits",
        () -> {
          Object owner = stage.scheduler();
          if (FieldUtils.getField(owner.getClass(), "waiting", true) == null) {
            owner = FieldUtils.readField(owner, "parts", true);
          }
          Object answer =
              MethodUtils.invokeMethod(
                  FieldUtils.readField(owner, "waiting", true), "explain", job.app.id());
          return (List<?>) FieldUtils.readField(answer, "asks", true);
        });
  }

  /** With several types, Hadoop picks one whole limit by its share, so one type proves nothing. */
  private static boolean exceeds(Stage stage, Resource told, Resource left) {
    Resource most = Resources.add(left, stage.scheduler().getMinimumResourceCapability());
    return told.getMemorySize() > most.getMemorySize()
        && (!stage.setup.hasGpus()
            || (told.getVirtualCores() > most.getVirtualCores()
                && told.getResourceValue(Setup.GPU) >= most.getResourceValue(Setup.GPU)));
  }

  private static Resource left(CSQueue queue) {
    return Resources.componentwiseMax(
        Resource.newInstance(0, 0),
        Resources.subtract(
            queue.getEffectiveMaxCapacity(""), queue.getQueueResourceUsage().getUsed()));
  }
}
