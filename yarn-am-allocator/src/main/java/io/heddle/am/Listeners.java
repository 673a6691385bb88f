package io.heddle.am;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.state.GroupState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group's listener and futures. It is called under the allocator's lock, and runs the
 * framework's code later, on the listener thread.
 */
final class Listeners {
  private static final Logger LOG = LoggerFactory.getLogger(Allocator.class);

  final ContainerGroup handle;

  private final GroupState group;
  private final GroupListener listener;
  private final Executor thread;
  private final List<CompletableFuture<List<Container>>> futures = new ArrayList<>();

  Listeners(ContainerGroup handle, GroupState group, GroupListener listener, Executor thread) {
    this.handle = handle;
    this.group = group;
    this.listener = listener;
    this.thread = thread;
  }

  void handedOver(Container container, boolean adopted) {
    later(adopted ? () -> listener.onAdopted(handle, container) : () -> launch(container));
  }

  private void launch(Container container) {
    try {
      listener.onGranted(handle, container);
    } catch (Exception e) {
      LOG.warn("Group \"{}\" could not start {}", handle.name(), container.getId(), e);
      handle.reportFailure(container.getId(), e.toString());
    }
  }

  void ended(Container container, ContainerStatus status) {
    later(
        status.getExitStatus() == ContainerExitStatus.SUCCESS
            ? () -> listener.onFinished(handle, container, status)
            : () -> listener.onLost(handle, container, status));
  }

  void givenBack(Container container) {
    later(() -> listener.onReleased(handle, container));
  }

  void settled(GroupStatus status, List<Container> containers) {
    if (status.state() == State.FAILED) {
      LOG.warn("{}", status);
      later(() -> listener.onFailed(handle, new AllocationException(status)));
    } else {
      LOG.debug("{}", status);
    }
    for (CompletableFuture<List<Container>> future : futures) {
      later(() -> complete(future, status, containers));
    }
    futures.clear();
  }

  void add(CompletableFuture<List<Container>> future) {
    if (group.state() == State.WAITING) {
      futures.removeIf(CompletableFuture::isDone);
      futures.add(future);
    } else {
      GroupStatus status = new GroupStatus(group);
      List<Container> containers = group.containers();
      // Success waits its turn behind the calls that hand the containers over.
      Executor executor = status.state() == State.READY ? thread : Runnable::run;
      executor.execute(() -> complete(future, status, containers));
    }
  }

  private static void complete(
      CompletableFuture<List<Container>> future, GroupStatus status, List<Container> containers) {
    if (status.state() == State.READY) {
      future.complete(containers);
    } else if (status.state() == State.FAILED) {
      future.completeExceptionally(new AllocationException(status));
    } else {
      future.cancel(false);
    }
  }

  private void later(Runnable call) {
    thread.execute(
        () -> {
          try {
            call.run();
          } catch (RuntimeException e) {
            LOG.error("The listener of group \"{}\" threw", handle.name(), e);
          }
        });
  }
}
