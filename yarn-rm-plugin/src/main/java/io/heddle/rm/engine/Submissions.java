package io.heddle.rm.engine;

import io.heddle.common.settings.Problem;
import io.heddle.rm.config.Schema;
import io.heddle.rm.placement.Rules;
import io.heddle.rm.report.SchedulerLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;

/** Checks the {@code heddle.} tags of an application before the scheduler accepts it. */
@InterfaceAudience.Private
public final class Submissions {
  private Submissions() {}

  /** Rejects it for a bad tag, and says so. One that is being recovered was accepted before. */
  public static boolean rejects(AppAddedSchedulerEvent event, Schema schema, RMContext context) {
    RMApp app = context.getRMApps().get(event.getApplicationId());
    List<Problem> problems = new ArrayList<>();
    Rules.ofTags(
        app == null ? Collections.emptySet() : app.getApplicationTags(), schema.rules, problems);
    if (problems.isEmpty()) {
      return false;
    }
    String causes = problems.stream().map(Problem::toString).collect(Collectors.joining("; "));
    if (event.getIsAppRecovering()) {
      SchedulerLog.LOG.warn(
          "{} is recovered without its bad tags: {}", event.getApplicationId(), causes);
      return false;
    }
    context
        .getDispatcher()
        .getEventHandler()
        .handle(
            new RMAppEvent(
                event.getApplicationId(),
                RMAppEventType.APP_REJECTED,
                "Bad application tags: " + causes));
    return true;
  }
}
