package io.heddle.tools.bench.soak;

import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Runs one job after another on its thread. Another thread may move the job meanwhile. */
final class Tenant {
  private static final Set<RMAppState> LIVE = EnumSet.of(RMAppState.ACCEPTED, RMAppState.RUNNING);

  private final Scene scene;
  private final SimCluster cluster;
  private final Dice dice;
  private final boolean resident;
  private volatile @Nullable Job job;

  /** A resident has one job for the whole soak, which shows what a long life leaks. */
  Tenant(Scene scene, Dice dice, boolean resident) {
    this.scene = scene;
    this.cluster = scene.cluster();
    this.dice = dice;
    this.resident = resident;
  }

  void step() {
    Job current = job;
    if (current == null || !LIVE.contains(current.record.getState())) {
      job = new Job();
    } else if (--current.stepsLeft < 0) {
      job = null;
      current.end();
    } else {
      current.step();
    }
  }

  void moveTo(String queue) {
    Job current = job;
    if (current != null) {
      current.moved = true;
      try {
        cluster.admin().move(current.app.id(), queue);
        scene.journal().count("jobs moved");
      } catch (YarnException endedMeanwhile) {
        scene.journal().count("moves refused");
      }
    }
  }

  private final class Job {
    final String queue = dice.any(Settings.LEAVES);
    final JobRules rules = JobRules.draw(scene.plan(), dice);
    final SimApp app;
    final RMApp record;
    long stepsLeft = resident ? Long.MAX_VALUE : dice.between(20, 300);
    volatile boolean moved;
    @Nullable ApplicationAttemptId attempt;
    @Nullable Master master;

    Job() {
      boolean managed = !resident && dice.chance(60);
      app =
          cluster.submit(
              dice.anyOf("ann", "bob", "cat"),
              submission -> {
                submission.setQueue(queue);
                submission.setPriority(Priority.newInstance(dice.anyOf(0, 0, 5)));
                submission.setUnmanagedAM(!managed);
                submission.setMaxAppAttempts(Settings.ATTEMPTS);
                submission.setKeepContainersAcrossApplicationAttempts(managed && dice.chance(50));
                submission.setApplicationTags(rules.tags());
              });
      record = app.rmApp();
      scene.journal().count("jobs");
    }

    void step() {
      RMAppAttempt current = record.getCurrentAppAttempt();
      try {
        if (!current.getAppAttemptId().equals(attempt)) {
          master = null;
          if (current.getAppAttemptState() == RMAppAttemptState.LAUNCHED) {
            begin(current);
          }
        } else if (master != null) {
          master.call();
          checkRules();
          if (scene.plan().has(Ingredient.ATTEMPTS) && dice.between(1, 200) == 1) {
            exitMaster(1);
          }
        }
      } catch (ClusterException refused) {
        excuse(refused, current);
      } catch (NullPointerException e) {
        // So Hadoop answers, with any scheduler, if the application is removed during the call.
        if (LIVE.contains(record.getState())
            || !e.getStackTrace()[0].getClassName().endsWith("DefaultAMSProcessor")) {
          throw e;
        }
        master = null;
      }
    }

    void end() {
      RMAppAttempt current = record.getCurrentAppAttempt();
      if (master == null || !current.getAppAttemptId().equals(attempt) || dice.chance(30)) {
        cluster.admin().kill(List.of(record));
        return;
      }
      try {
        app.asMaster(
            () ->
                cluster
                    .rm()
                    .getApplicationMasterService()
                    .finishApplicationMaster(
                        FinishApplicationMasterRequest.newInstance(
                            FinalApplicationStatus.SUCCEEDED, "", "")));
        cluster.drain();
        exitMaster(0);
      } catch (ClusterException refused) {
        excuse(refused, current);
      }
      // The attempt may have died just before, and the job have another.
      if (LIVE.contains(record.getState())) {
        cluster.admin().kill(List.of(record));
      }
    }

    private void begin(RMAppAttempt current) {
      attempt = current.getAppAttemptId();
      boolean first = attempt.getAttemptId() == 1;
      if (!first) {
        scene.journal().count("later attempts");
      }
      Container own = current.getMasterContainer();
      if (own == null || !scene.machines().failIfBroken(own)) {
        master = new Master(scene, app, dice, first ? rules.gang() : 1);
      }
    }

    private void exitMaster(int status) {
      Container own = record.getCurrentAppAttempt().getMasterContainer();
      if (own != null) {
        cluster.node(own.getNodeId()).finish(own.getId(), status);
      }
    }

    private void checkRules() {
      FiCaSchedulerApp known = cluster.scheduler().getApplicationAttempt(attempt);
      if (known != null) {
        List<RMContainer> live = Books.containersOf(known);
        boolean capped =
            scene.plan().has(Ingredient.RULES) && queue.equals(Settings.CAPPED_LEAF) && !moved;
        (capped ? rules.withHostCap(Settings.LEAF_CAP) : rules).check(live, scene);
      }
    }

    /** A call may be refused if its attempt has just ended, with its node or by preemption. */
    private void excuse(ClusterException refused, RMAppAttempt caller) {
      cluster.drain();
      RMAppAttemptState state = caller.getAppAttemptState();
      if (state == RMAppAttemptState.LAUNCHED
          || state == RMAppAttemptState.RUNNING
          || refused.getCause() instanceof RuntimeException) {
        throw refused;
      }
      master = null;
    }
  }
}
