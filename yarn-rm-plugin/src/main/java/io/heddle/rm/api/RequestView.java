package io.heddle.rm.api;

import org.apache.hadoop.classification.InterfaceAudience;

/** A container that is asked for. Heddle may add methods, so only tests should implement this. */
@InterfaceAudience.Public
public interface RequestView {
  /** The application's id, such as {@code application_1766664000000_0001}. */
  String application();

  String user();

  /** The queue's full path. */
  String queue();

  /** Whether the container is for the ApplicationMaster. */
  boolean isMaster();

  /** The container's size in one resource type, named as in {@link NodeView#total}. */
  long amount(String type);

  /**
   * How many other guaranteed containers the application holds or has reserved on the node's host.
   * Its ApplicationMaster is not counted.
   */
  int containersOnHost(NodeView node);

  /** The same count for the node's rack. */
  int containersInRack(NodeView node);
}
