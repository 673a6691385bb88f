package io.heddle.tools.demo;

import io.heddle.examples.ExampleMaster;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;

/** The jobs that {@code demo --keep} leaves for the page: two that run, and two that wait. */
public final class Exhibits {
  private static final int NODE_MB = 4096;

  private Exhibits() {}

  /** Starts them, and returns one that waits. */
  static LocalApp start(LocalCluster cluster) {
    int hosts = cluster.nodes().size();
    LocalApp service = submit(cluster, "web-service", "default", NODE_MB / 2, hosts, Set.of());
    submit(cluster, "indexer", "packed", NODE_MB / 4, 2, Set.of());
    cluster.await("a container on every host", () -> service.ranOn().size() > hosts);
    submitWithoutANode(cluster);
    return submit(cluster, "needs-a-whole-node", "default", NODE_MB, 1, Set.of());
  }

  /** Submits a job whose rule no node meets. */
  public static LocalApp submitWithoutANode(LocalCluster cluster) {
    return submit(
        cluster, "training", "packed", NODE_MB / 8, 1, Set.of("heddle.am.nodes.require=gpu=a100"));
  }

  private static LocalApp submit(
      LocalCluster cluster,
      String name,
      String queue,
      int masterMb,
      int workers,
      Set<String> tags) {
    return LocalApp.submit(
        cluster,
        ExampleMaster.class,
        List.of(Integer.toString(workers), "sleep 1d"),
        submission -> {
          submission.setApplicationName(name);
          submission.setQueue(queue);
          submission.setResource(Resource.newInstance(masterMb, 1));
          submission.setApplicationTags(tags);
        });
  }
}
