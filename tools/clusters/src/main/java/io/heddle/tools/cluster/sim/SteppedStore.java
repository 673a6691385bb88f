package io.heddle.tools.cluster.sim;

import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreEvent;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.impl.pb.ApplicationStateDataPBImpl;

/** Keeps a {@link SteppedResourceManager}'s applications in memory, on the caller's thread. */
final class SteppedStore extends MemoryRMStateStore {
  private long restarts;

  /** The store of the next ResourceManager, with this one's applications. */
  SteppedStore successor() {
    SteppedStore next = new SteppedStore();
    next.restarts = restarts + 1;
    next.getState().getApplicationState().putAll(getState().getApplicationState());
    next.storeOrUpdateAMRMTokenSecretManagerState(
        getState().getAMRMTokenSecretManagerState(), false);
    return next;
  }

  @Override
  public synchronized void storeApplicationStateInternal(ApplicationId id, ApplicationStateData app)
      throws Exception {
    super.storeApplicationStateInternal(id, copy(app));
  }

  @Override
  public synchronized void updateApplicationStateInternal(
      ApplicationId id, ApplicationStateData app) throws Exception {
    super.updateApplicationStateInternal(id, copy(app));
  }

  @Override
  public synchronized long getAndIncrementEpoch() {
    return restarts;
  }

  @Override
  public synchronized RMState loadState() throws Exception {
    RMState loaded = super.loadState();
    loaded.getApplicationState().replaceAll((id, app) -> copy(app));
    SharedAuthority.addTo(loaded);
    return loaded;
  }

  @Override
  @SuppressWarnings("rawtypes") // Hadoop's signature is raw.
  protected EventHandler getRMStateStoreEventHandler() {
    return event -> handleStoreEvent((RMStateStoreEvent) event);
  }

  /** The ResourceManager clears parts of the submission once an application has ended. */
  private static ApplicationStateData copy(ApplicationStateData app) {
    ApplicationStateData copy = new ApplicationStateDataPBImpl(app.getProto());
    copy.attempts.putAll(app.attempts);
    return copy;
  }
}
