package io.heddle.am;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/**
 * Hears what happens to a group's containers.
 *
 * <p>An allocator calls all its listeners from one thread of its own, in the order of events, with
 * no lock held. A listener may call the allocator and its groups, but must not wait for a group. A
 * slow listener delays later calls and futures, not the allocator's work.
 *
 * <p>Each container starts with one call, {@link #onGranted} or {@link #onAdopted}, and ends with
 * one: {@link #onFinished}, {@link #onLost} or {@link #onReleased}. A grant that is given back or
 * lost while its {@link #onGranted} is still queued gets neither call. Whatever a call throws is
 * logged, and later calls go on.
 */
@InterfaceAudience.Public
@FunctionalInterface
public interface GroupListener {
  /**
   * Hands over a new container, to be launched.
   *
   * @param group the container's group
   * @param container the grant
   * @throws Exception if the launch failed, which counts as {@link ContainerGroup#reportFailure}
   */
  void onGranted(ContainerGroup group, Container container) throws Exception;

  /**
   * Hands over a container that an earlier attempt launched. It is running already.
   *
   * @param group the container's group
   * @param container the running container
   */
  default void onAdopted(ContainerGroup group, Container container) {}

  /**
   * Reports that a running container of an earlier attempt was released, since the group's count or
   * rules leave no place for it. It gets no other call.
   *
   * @param group the container's group
   * @param container the released container
   */
  default void onNotAdopted(ContainerGroup group, Container container) {}

  /**
   * Reports that a container exited with status 0. It is replaced only with {@link
   * GroupSpec.Builder#restartOnSuccess}.
   *
   * @param group the container's group
   * @param container the container as it was handed over
   * @param status how it ended
   */
  default void onFinished(ContainerGroup group, Container container, ContainerStatus status) {}

  /**
   * Reports that a container failed, or was killed, preempted or lost with its node.
   *
   * @param group the container's group
   * @param container the container as it was handed over
   * @param status how it ended
   */
  default void onLost(ContainerGroup group, Container container, ContainerStatus status) {}

  /**
   * Reports that a container was given back by {@link ContainerGroup#release} or {@link
   * ContainerGroup#resize}, after {@link ContainerGroup#replace}, for a restart of its gang, or to
   * let its host drain.
   *
   * @param group the container's group
   * @param container the container as it was handed over
   */
  default void onReleased(ContainerGroup group, Container container) {}

  /**
   * Reports that a container's host is being emptied: it is decommissioning, or has the attribute
   * {@code heddle-drain=true}. The container runs on, unless its group is on every host: then
   * {@link #onReleased} follows.
   *
   * @param group the container's group
   * @param container the running container
   */
  default void onDraining(ContainerGroup group, Container container) {}

  /**
   * Reports that the scheduler means to preempt a container, by default in 15 seconds.
   *
   * @param group the container's group
   * @param container the running container
   */
  default void onPreemptionWarning(ContainerGroup group, Container container) {}

  /**
   * Reports that the group gave up, on its first containers or on later ones.
   *
   * @param group the group, whose requests are withdrawn
   * @param failure the cause
   */
  default void onFailed(ContainerGroup group, AllocationException failure) {}
}
