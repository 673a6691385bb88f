package io.heddle.am;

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
 * <p>A container that was handed over is the framework's: only {@link #release}, {@link #resize}
 * and {@link #reportFailure} give it back, or {@link Allocator#close} if the listener has not heard
 * of it.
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

  /** Returns how the group stands, and why. */
  public GroupStatus status() {
    return driver.read(() -> new GroupStatus(group));
  }

  /**
   * Grows or shrinks the group. Shrinking drops what is still missing first, then releases the
   * newest containers. A failed group tries again; a cancelled one can only shrink.
   *
   * @param count the containers to have from now on, from 0 to 100,000; for a group on every host,
   *     the most to have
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
