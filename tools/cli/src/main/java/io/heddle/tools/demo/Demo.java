package io.heddle.tools.demo;

import io.heddle.examples.ExampleMaster;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.WordCount;
import io.heddle.tools.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The demo's two jobs, and the containers that they ran in. */
public record Demo(LocalCluster cluster, List<Placement> wordCount, List<Placement> example) {
  private static final String RULE = "heddle.am.nodes.require=lifecycle=on-demand";

  /** Runs both jobs to their end, and throws if one fails or its output is wrong. */
  public static Demo run(LocalCluster cluster, int reducers, Consumer<String> progress) {
    String stable = stableHost(cluster);
    cluster.setAttribute(stable, "lifecycle", "on-demand");
    progress.accept("Running a MapReduce word count, all its maps opportunistic");
    progress.accept("Its tag " + RULE + " keeps its AM on " + stable);
    WordCount words = WordCount.submit(cluster, reducers, Map.of(MRJobConfig.JOB_TAGS, RULE));
    int distinct = words.awaitAndCheck();
    progress.accept("Its counts of " + distinct + " distinct words are right");

    progress.accept("Running the example AM, which starts one worker on each host");
    String workers = Integer.toString(cluster.nodes().size());
    LocalApp example = LocalApp.submit(cluster, ExampleMaster.class, workers, "sleep 2");
    example.awaitSuccess();
    cluster.checkAlive();
    return new Demo(cluster, Placement.of(words.app()), Placement.of(example));
  }

  /** One line for each plugin that did not do its part, with the log to look in. */
  public List<String> faults() {
    List<String> faults = new ArrayList<>();
    Daemon rm = cluster.rm();
    if (!Stream.concat(wordCount.stream(), example.stream())
        .allMatch(container -> container.opportunistic() || container.byScheduler())) {
      faults.add("yarn-rm-plugin did not place every guaranteed container; " + see(rm));
    } else if (!withRole(wordCount, "AM").get(0).host().equals(stableHost(cluster))) {
      faults.add("yarn-rm-plugin did not keep to " + RULE + "; " + see(rm));
    }
    List<Placement> maps = withRole(wordCount, "map");
    if (maps.size() < WordCount.MAPS
        || !maps.stream().allMatch(map -> map.opportunistic() && map.byInterceptor())) {
      Daemon proxy = cluster.node(withRole(wordCount, "AM").get(0).host());
      faults.add("yarn-nm-interceptor did not place every map; " + see(proxy) + ", and " + see(rm));
    }
    List<String> hosts =
        example.stream().filter(Placement::byAllocator).map(Placement::host).sorted().toList();
    if (!hosts.equals(cluster.nodes().stream().map(Daemon::name).sorted().toList())) {
      faults.add("yarn-am-allocator put its workers on " + hosts + "; " + see(rm));
    }
    return faults;
  }

  Table table() {
    Table table = new Table("Job", "Role", "Container", "Host", "Type", "Placed by");
    wordCount.forEach(container -> add(table, "word count", container));
    example.forEach(container -> add(table, "example", container));
    return table;
  }

  private static String stableHost(LocalCluster cluster) {
    return cluster.nodes().get(cluster.nodes().size() - 1).name();
  }

  private static void add(Table table, String job, Placement container) {
    String type = container.opportunistic() ? "opportunistic" : "guaranteed";
    table.row(job, container.role(), container.id(), container.host(), type, container.placedBy());
  }

  private static List<Placement> withRole(List<Placement> containers, String role) {
    return containers.stream().filter(container -> container.role().equals(role)).toList();
  }

  private static String see(Daemon daemon) {
    return "the log of " + daemon + " is " + daemon.log();
  }
}
