package io.heddle.tools.bench.allocator;

import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;

/** A way to get a number of containers at one per host. Safe from any thread. */
interface Method extends AutoCloseable {
  /** Makes the first ask. */
  void start();

  void onAllocated(List<Container> containers);

  default void onResponse(AllocateResponse response) {
    onAllocated(response.getAllocatedContainers());
  }

  /** Whether it has all its containers or has given up. */
  boolean isOver();

  List<Container> containers();

  int rounds();

  @Override
  void close();
}
