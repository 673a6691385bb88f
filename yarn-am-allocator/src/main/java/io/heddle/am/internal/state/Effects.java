package io.heddle.am.internal.state;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/**
 * What the state machine wants done. An implementation must not call the state machine back from
 * here.
 */
@InterfaceAudience.Private
public interface Effects {
  void ask(Round round);

  /** Follows every {@link #ask} once, even if the round was filled. */
  void withdraw(Round round);

  void release(ContainerId id);

  void handedOver(GroupState group, Container container, boolean adopted);

  /** Reports that a container of an earlier attempt had no place, and has been released. */
  void notAdopted(GroupState group, Container container);

  /** Reports the end of a container that was handed over. */
  void ended(GroupState group, Container container, ContainerStatus status);

  /** Reports that a container that was handed over has been released at the framework's wish. */
  void givenBack(GroupState group, Container container);

  /** Reports that the node of a container that was handed over is being emptied. */
  void draining(GroupState group, Container container);

  /** Reports that the scheduler means to preempt a container that was handed over. */
  void preemptionWarning(GroupState group, Container container);

  /** Reports that a group has become ready, failed or cancelled. */
  void settled(GroupState group);

  /** Returns whether the listener has yet to return from its call for a grant. */
  boolean isStarting(GroupState group, ContainerId id);

  /** Returns whether a grant was handed over, but the framework has yet to hear of it. */
  boolean isUnheard(GroupState group, ContainerId id);
}
