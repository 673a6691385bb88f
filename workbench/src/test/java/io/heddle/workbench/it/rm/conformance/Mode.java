package io.heddle.workbench.it.rm.conformance;

import java.util.ArrayList;
import java.util.List;

/** The two switches that choose the stock scheduler's loop. Heddle promises to work under all. */
enum Mode {
  PLAIN(false, false),
  MULTI_NODE(true, false),
  ASYNC(false, true),
  MULTI_NODE_ASYNC(true, true);

  private static final String STOCK_POLICY =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement"
          + ".ResourceUsageMultiNodeLookupPolicy";

  private final boolean multiNode;
  private final boolean async;

  Mode(boolean multiNode, boolean async) {
    this.multiNode = multiNode;
    this.async = async;
  }

  /** The switches, as {@link Rig#configure} takes them. */
  List<String> settings(String scheduler) {
    List<String> settings = new ArrayList<>();
    settings.add("multi-node-placement-enabled=" + multiNode);
    settings.add("schedule-asynchronously.enable=" + async);
    if (multiNode && scheduler.equals(Rig.STOCK)) {
      // Unlike Heddle, the stock scheduler has no default policy.
      settings.add("multi-node-sorting.policy.names=usage");
      settings.add("multi-node-sorting.policy=usage");
      settings.add("multi-node-sorting.policy.usage.class=" + STOCK_POLICY);
      settings.add("multi-node-sorting.policy.usage.sorting-interval.ms=0");
    }
    return settings;
  }
}
