package io.heddle.am;

import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.state.GroupState;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * A running group, from {@link Allocator#request}. Every method is safe from any thread.
 *
 * <p>A container that was handed over is the framework's: only {@link #release}, {@link #resize},
 * {@link #replace}, {@link #reportFailure} and the group's own spec give it back, or {@link
 * Allocator#close} if the listener has not heard of it.
 */
@InterfaceAudience.Public
public final class ContainerGroup {
  private final Driver driver;
  private final GroupState group;

  ContainerGroup(Driver driver, GroupState group) {
    this.driver = driver;
    this.group = group;
  }

  /** Returns the name that the group was described with. */
  public String name() {
    return group.rules.name;
  }

  /**
   * Returns a future of the group's containers at the next moment when none is missing, which may
   * be now. It completes after the listener has been handed them, and never lists one whose launch
   * threw. Or it fails with an {@link AllocationException}. Cancelling it cancels the group, and
   * the other way round.
   */
  public CompletableFuture<List<Container>> ready() {
    return driver.ready(group);
  }

  /**
   * Waits for {@link #ready}. Another thread must keep heartbeating meanwhile.
   *
   * @return the group's containers
   * @throws AllocationException if the group gave up
   * @throws InterruptedException if the thread was interrupted, which cancels the group
   * @throws CancellationException if the group was cancelled
   * @throws IllegalStateException if called from a listener, which would wait for itself
   */
  public List<Container> await() throws AllocationException, InterruptedException {
    driver.refuseListenerThread();
    try {
      return ready().get();
    } catch (InterruptedException e) {
      cancel();
      throw e;
    } catch (ExecutionException e) {
      throw (AllocationException) Objects.requireNonNull(e.getCause());
    }
  }

  /** Returns the containers that were handed over and have not ended, oldest first. */
  public List<Container> containers() {
    return driver.read(group::containers);
  }

  /**
   * Returns a container's rank, from 0 up. It does not change, even after the container has ended.
   *
   * @param container one that the group's listener was given
   * @throws IllegalArgumentException if it is not a {@linkplain GroupSpec.Builder#ranked ranked}
   *     container of this group
   */
  public int rankOf(Container container) {
    long id = container.getAllocationRequestId();
    int rank = RequestIds.rankIn(id);
    if (rank == RequestIds.NO_RANK || RequestIds.keyIn(id) != RequestIds.keyOf(name())) {
      throw new IllegalArgumentException(
          container.getId() + " is not a ranked container of group \"" + name() + "\"");
    }
    return rank;
  }

  /** Returns how the group stands, and why. */
  public GroupStatus status() {
    return driver.read(() -> new GroupStatus(group));
  }

  /**
   * Grows or shrinks the group. Shrinking drops what is still missing first, then releases the
   * newest containers; a ranked group drops its highest ranks. A failed group tries again; a
   * cancelled one can only shrink.
   *
   * @param count the containers to have from now on, from 0 to 100,000; for an elastic group or one
   *     on every host, the most to have
   */
  public void resize(int count) {
    Checks.count(count);
    driver.run(() -> group.resize(count));
  }

  /**
   * Gives one container back and shrinks the group by one.
   *
   * @param id the container
   * @return false if the group does not have that container, or no longer
   */
  public boolean release(ContainerId id) {
    return driver.call(() -> group.release(id));
  }

  /**
   * Gets a successor for a container, and releases the old one once {@link GroupListener#onGranted}
   * has returned for the new. Until then both count against the caps, and the successor is a
   * missing container like any other. To stop waiting for it, {@link #release} the old one: that
   * does not shrink the group.
   *
   * @param id the container
   * @return false if the group does not have that container, has failed or was cancelled, or is on
   *     every host and so has no place for a successor
   */
  public boolean replace(ContainerId id) {
    return driver.call(() -> group.replace(id));
  }

  /**
   * Gives back a container that could not be launched or does not work. That is a loss, and counts
   * against the container's host.
   *
   * @param id the container
   * @param why the diagnostics for {@link GroupListener#onLost}
   * @return false if the group does not have that container, or no longer
   */
  public boolean reportFailure(ContainerId id, String why) {
    Objects.requireNonNull(why, "why");
    return driver.call(() -> group.reportFailure(id, why));
  }

  /**
   * Withdraws the group's requests for good, and releases the grants that were held back. To give
   * up the running containers too, {@link #resize} to 0.
   */
  public void cancel() {
    driver.run(group::cancel);
  }

  @Override
  public String toString() {
    return status().toString();
  }
}
