package io.heddle.am;

import io.heddle.am.internal.state.Diagnosis;
import io.heddle.am.internal.state.GroupState;
import java.io.Serializable;
import org.apache.hadoop.classification.InterfaceAudience;

/** How a group stands at one moment. {@link #toString} says it in plain words, with numbers. */
@InterfaceAudience.Public
public final class GroupStatus implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Where a group is in its life. */
  public enum State {
    /** Containers are missing, and the allocator is working on it. */
    WAITING,
    /** No container is missing, or an elastic group has its minimum. It may come to wait again. */
    READY,
    /** The group gave up and asks for nothing, until {@link ContainerGroup#resize} is called. */
    FAILED,
    /** The group was cancelled and will never ask again. */
    CANCELLED
  }

  /** The main cause of a wait or a failure. Later releases may add causes. */
  public enum Reason {
    /** The group is ready or cancelled. */
    NONE,
    /** Nothing is known to be in the way: the scheduler has yet to answer. */
    PENDING,
    /** There are no node reports, or they list no nodes. */
    NO_NODE_REPORTS,
    /** The cluster has too few suitable hosts or racks for the caps, or for a whole gang. */
    TOO_FEW_HOSTS,
    /** The group needs or waits for a host that the ResourceManager does not list as running. */
    UNKNOWN_HOST,
    /** Too few suitable hosts have free room, or it is kept for others. */
    NO_ROOM,
    /** The queue's headroom is used up. */
    NO_HEADROOM,
    /** This process resolves racks differently from the ResourceManager, so asks are relaxed. */
    RACKS_DIFFER,
    /** The group can never succeed here, so nothing was asked for. */
    IMPOSSIBLE,
    /** A container keeps failing, so its replacement is delayed. */
    BACKING_OFF,
    /** Containers have failed more often than the group allows. */
    TOO_MANY_RESTARTS
  }

  /** Where the group is in its life. */
  private final State state;

  /** The main cause of the wait or failure. */
  private final Reason reason;

  /** The containers that the group should have. */
  private final int wanted;

  /** The containers that it has. */
  private final int held;

  /** The offers made so far. */
  private final int rounds;

  /** The whole status in words. */
  private final String text;

  GroupStatus(GroupState group) {
    Diagnosis diagnosis = group.explain();
    this.state = group.shownState();
    this.reason = diagnosis.reason;
    this.wanted = group.wanted();
    this.held = group.held();
    this.rounds = group.rounds.total();
    this.text = diagnosis.text;
  }

  /** Returns where the group is in its life. */
  public State state() {
    return state;
  }

  /** Returns the main cause of the wait or failure. */
  public Reason reason() {
    return reason;
  }

  /** Returns the count, less the containers that have ended for good or been released. */
  public int wanted() {
    return wanted;
  }

  /** Returns the number of containers that the group has, those held back included. */
  public int held() {
    return held;
  }

  /** Returns the number of offers that the group has made in its life. */
  public int rounds() {
    return rounds;
  }

  /** Returns one line for people to read. Its wording may change between releases. */
  @Override
  public String toString() {
    return text;
  }
}
