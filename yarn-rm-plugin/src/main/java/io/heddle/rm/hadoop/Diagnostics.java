package io.heddle.rm.hadoop;

import java.util.function.Consumer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.jspecify.annotations.Nullable;

/**
 * Writes to an application's diagnostics. Hadoop shows the note on an attempt's launch for as long
 * as the attempt has no other, and so also while it runs. No call takes a lock.
 */
@InterfaceAudience.Private
public final class Diagnostics {
  private Diagnostics() {}

  /** Replaces the note, or with null removes it. */
  public static void write(ApplicationAttemptId id, RMContext context, @Nullable String note) {
    RMApp app = context.getRMApps().get(id.getApplicationId());
    RMAppAttempt attempt = app == null ? null : app.getCurrentAppAttempt();
    if (attempt != null && id.equals(attempt.getAppAttemptId())) {
      attempt.updateAMLaunchDiagnostics(note);
    }
  }

  /**
   * Removes the note of each attempt whose master unregisters, before it becomes the job's last
   * word, and tells a listener.
   */
  public static void clearOnUnregistering(
      RMContext context, Consumer<ApplicationAttemptId> listener) {
    EventHandler<RMAppAttemptEvent> handler =
        event -> {
          if (event.getType() == RMAppAttemptEventType.UNREGISTERED) {
            listener.accept(event.getApplicationAttemptId());
            write(event.getApplicationAttemptId(), context, null);
          }
        };
    context.getDispatcher().register(RMAppAttemptEventType.class, handler);
  }
}
