package io.heddle.am;

import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/** What the machine wants done. An implementation must not call the machine back from here. */
interface Effects {
  void ask(Round round);

  /** Follows every {@link #ask} once, even if the round was filled. */
  void withdraw(Round round);

  void release(ContainerId id);

  void handedOver(Group group, Container container, boolean adopted);

  /** Reports the end of a container that was handed over. */
  void ended(Group group, Container container, ContainerStatus status);

  /** Reports that a container that was handed over has been released at the framework's wish. */
  void givenBack(Group group, Container container);

  /** Reports that a group has become ready, failed or cancelled. */
  void settled(Group group);
}
