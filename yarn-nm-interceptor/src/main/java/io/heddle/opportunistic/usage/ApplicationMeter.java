package io.heddle.opportunistic.usage;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.LocalFiles;
import io.heddle.common.measure.UseTotals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/** One application's containers and files on the node. Not thread-safe. */
@InterfaceAudience.Private
public final class ApplicationMeter {
  private final long clusterTimestamp;
  private final int id;
  private final Set<ContainerMeter> containers = new LinkedHashSet<>();
  private UseTotals ofDropped = UseTotals.NONE;
  private LocalFiles files = LocalFiles.UNKNOWN;

  /** Grows as a container starts or ends. */
  private long changes;

  private long changesAtLook = -1;

  public ApplicationMeter(long clusterTimestamp, int id) {
    this.clusterTimestamp = clusterTimestamp;
    this.id = id;
  }

  public void started(ContainerMeter container) {
    containers.add(container);
    changes++;
  }

  public void ended(ContainerMeter container, long now) {
    container.end(now);
    changes++;
  }

  /** Stops listing ended containers whose last figures have arrived. They stay in the sums. */
  public void drop(Collection<ContainerMeter> delivered) {
    for (ContainerMeter container : delivered) {
      if (containers.remove(container)) {
        ofDropped = ofDropped.plus(container.totals());
      }
    }
  }

  public Set<ContainerMeter> containers() {
    return containers;
  }

  /** Whether a look at its files may show that it has left no data, which is not known yet. */
  public boolean awaitsLook() {
    return changesAtLook != changes && files.dataBytes <= 0 && !runs();
  }

  /** To be taken before a look at its files, for {@link #looked}. */
  public long changes() {
    return changes;
  }

  public void looked(LocalFiles found, long changesBefore) {
    files = found;
    changesAtLook = changesBefore;
  }

  public ApplicationUse use() {
    UseTotals totals = ofDropped;
    List<ContainerUse> measured = new ArrayList<>();
    for (ContainerMeter container : containers) {
      totals = totals.plus(container.totals());
      ContainerUse use = container.use();
      if (use != null) {
        measured.add(use);
      }
    }
    boolean settled = files.settled && changesAtLook == changes && !runs();
    return new ApplicationUse(
        clusterTimestamp,
        id,
        totals,
        new LocalFiles(files.bytes, files.dataBytes, settled),
        measured);
  }

  private boolean runs() {
    return containers.stream().anyMatch(container -> !container.hasEnded());
  }
}
