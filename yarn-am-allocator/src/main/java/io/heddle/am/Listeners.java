package io.heddle.am;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.state.GroupState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group's listener and futures. It is called under the allocator's lock, and runs the
 * framework's code later, on the listener thread. By then the news may be old, so a grant and a
 * group's readiness are checked again just before they are passed on.
 */
final class Listeners {
  private static final Logger LOG = LoggerFactory.getLogger(Allocator.class);

  private final ContainerGroup handle;
  private final GroupState group;
  private final @Nullable GroupListener listener;
  private final ListenerThread thread;
  private final Object lock;
  private final List<CompletableFuture<List<Container>>> futures = new ArrayList<>();

  /** Grants whose call is still queued. One that ends meanwhile gets no call at all. */
  private final Set<ContainerId> unheard = new LinkedHashSet<>();

  /** Notices for those grants. */
  private final Map<ContainerId, Consumer<GroupListener>> dueAfterLaunch = new HashMap<>();

  /** The grant whose call is under way. */
  private volatile @Nullable ContainerId launching;

  private long queuedCalls;

  Listeners(
      ContainerGroup handle,
      GroupState group,
      @Nullable GroupListener listener,
      ListenerThread thread,
      Object lock) {
    this.handle = handle;
    this.group = group;
    this.listener = listener;
    this.thread = thread;
    this.lock = lock;
  }

  boolean isUnheard(ContainerId id) {
    return unheard.contains(id);
  }

  boolean isStarting(ContainerId id) {
    return isUnheard(id) || id.equals(launching);
  }

  /** Releases the grants that the listener will now never launch. */
  void releaseUnheard() {
    new ArrayList<>(unheard).forEach(group::release);
  }

  void handedOver(Container container, boolean adopted) {

    if (adopted) {
      tell(it -> it.onAdopted(handle, container));
    } else if (listener != null) {
      unheard.add(container.getId());
      tell(it -> launch(it, container));
    }
  }

  private void launch(GroupListener launcher, Container container) {
    synchronized (lock) {
      Consumer<GroupListener> notices = dueAfterLaunch.remove(container.getId());
      if (!unheard.remove(container.getId())) {
        return;
      }
      launching = container.getId();
      if (notices != null) {
        tell(notices);
      }
    }
    try {
      launcher.onGranted(handle, container);
    } catch (Throwable e) {
      LOG.warn("Group \"{}\" could not start {}", handle.name(), container.getId(), e);
      handle.reportFailure(container.getId(), e.toString());
    } finally {
      launching = null;
    }
  }

  void notAdopted(Container container) {
    LOG.info("Group \"{}\" has no place for {} and releases it", handle.name(), container.getId());
    tell(it -> it.onNotAdopted(handle, container));
  }

  void ended(Container container, ContainerStatus status) {
    if (!unheard.remove(container.getId())) {
      tell(
          status.getExitStatus() == ContainerExitStatus.SUCCESS
              ? it -> it.onFinished(handle, container, status)
              : it -> it.onLost(handle, container, status));
    }
  }

  void givenBack(Container container) {
    if (!unheard.remove(container.getId())) {
      tell(it -> it.onReleased(handle, container));
    }
  }

  void draining(Container container) {
    warn(container, it -> it.onDraining(handle, container));
  }

  void preemptionWarning(Container container) {
    warn(container, it -> it.onPreemptionWarning(handle, container));
  }

  /** A grant that ends before its call is made gets no notice either. */
  private void warn(Container container, Consumer<GroupListener> call) {
    ContainerId id = container.getId();
    if (unheard.contains(id)) {
      dueAfterLaunch.merge(id, call, Consumer::andThen);
    } else {
      tell(call);
    }
  }

  void settled() {
    GroupStatus status = new GroupStatus(group);
    if (status.state() == State.FAILED) {
      LOG.warn("{}", status);
      tell(it -> it.onFailed(handle, new AllocationException(status)));
    } else {
      LOG.debug("{}", status);
    }
    if (status.state() == State.READY) {
      completeAfterTheCalls();
    } else {
      futures.forEach(future -> thread.complete(() -> abandon(future, status)));
      futures.clear();
    }
  }

  void add(CompletableFuture<List<Container>> future) {
    if (group.shownState() == State.FAILED || group.shownState() == State.CANCELLED) {
      abandon(future, new GroupStatus(group));
      return;
    }
    futures.removeIf(CompletableFuture::isDone);
    futures.add(future);
    if (group.shownState() == State.READY) {
      completeAfterTheCalls();
    }
  }

  private void completeAfterTheCalls() {
    long queued = queuedCalls;
    thread.complete(() -> completeIfStillReady(queued));
  }

  private void completeIfStillReady(long madeCalls) {
    List<CompletableFuture<List<Container>>> due;
    List<Container> containers;
    synchronized (lock) {
      if (group.shownState() != State.READY || futures.isEmpty()) {
        return;
      }
      if (madeCalls < queuedCalls) {
        completeAfterTheCalls();
        return;
      }
      containers = group.containers();
      due = new ArrayList<>(futures);
      futures.clear();
    }
    due.forEach(future -> future.complete(containers));
  }

  private static void abandon(CompletableFuture<List<Container>> future, GroupStatus status) {
    if (status.state() == State.FAILED) {
      future.completeExceptionally(new AllocationException(status));
    } else {
      future.cancel(false);
    }
  }

  private void tell(Consumer<GroupListener> call) {
    if (listener == null) {
      return;
    }
    queuedCalls++;
    thread.call(
        () -> {
          try {
            call.accept(listener);
          } catch (Throwable e) {
            LOG.error("The listener of group \"{}\" threw", handle.name(), e);
          }
        });
  }
}
