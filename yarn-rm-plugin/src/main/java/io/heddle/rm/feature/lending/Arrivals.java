package io.heddle.rm.feature.lending;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.jspecify.annotations.Nullable;

/**
 * The containers that have come to one node since someone last asked. That spares reading them all.
 */
final class Arrivals {
  /** After this many, no one seems to be asking. */
  private static final int MOST = 16;

  private @Nullable List<RMContainer> containers;

  void add(RMContainer container) {
    if (containers != null && containers.add(container) && containers.size() > MOST) {
      missedSome();
    }
  }

  /** A container has come by a way that does not call {@link #add}. */
  void missedSome() {
    containers = null;
  }

  /** Hands them over; or returns false if they are not known, as at the first call. */
  boolean takeEach(Consumer<RMContainer> action) {
    if (containers == null) {
      containers = new ArrayList<>(0);
      return false;
    }
    containers.forEach(action);
    containers.clear();
    return true;
  }
}
