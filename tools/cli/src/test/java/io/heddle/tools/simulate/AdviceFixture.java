package io.heddle.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.SiteFiles;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Advice for four nodes of 8 GB and 8 vcores. A running ResourceManager must take all of it. */
abstract class AdviceFixture {
  static final String PREFIX = "yarn.scheduler.capacity.";
  static final String HEADER =
      "submit,duration_s,queue,user,memory_mb,vcores,count,application,app_master\n";
  static final String DOMINANT =
      "resource-calculator=" + DominantResourceCalculator.class.getName();
  static final String ONE_QUEUE = "root.queues=etl root.etl.capacity=100 ";
  static final String ANY_MASTERS = "maximum-am-resource-percent=1 ";

  /** Four times the cluster. */
  static final String LARGE = "0,600,etl,ada,1024,1,128\n";

  static final String SMALL = "60,60,etl,ada,1024,1,1\n";

  @TempDir Path folder;
  final Map<String, String> settings = new HashMap<>();
  Path nodes;
  String out = "";

  @BeforeEach
  void writeNodes() throws IOException {
    nodes = Files.writeString(folder.resolve("nodes.csv"), "memory_mb,vcores,count\n8192,8,4");
  }

  static Map<String, String> parse(String keys) {
    return Stream.of(keys.strip().split("\\s+"))
        .map(each -> each.split("=", 2))
        .collect(Collectors.toMap(pair -> PREFIX + pair[0], pair -> pair[1]));
  }

  CommandRun run(String keys, String rows, Object... options) throws IOException {
    settings.putAll(parse(keys));
    SiteFiles.write(folder.resolve("conf"), null, settings);
    Path history = Files.writeString(folder.resolve("history.csv"), HEADER + rows);
    return CommandRun.of(
        Stream.concat(
                Stream.of(
                    "advise",
                    "--nodes",
                    nodes,
                    "--history",
                    history,
                    "--conf",
                    folder.resolve("conf")),
                Stream.of(options))
            .toArray());
  }

  JsonNode advice(String keys, String rows) throws Exception {
    Path json = folder.resolve("out.json");
    CommandRun run = run(keys, rows, "--json", json, "--report", folder.resolve("page.html"));
    assertThat(run.exitCode()).as(run.err()).isZero();
    out = run.out() + run.err();
    JsonNode advice = new ObjectMapper().readTree(json.toFile()).get("advice");
    try (SimCluster cluster = SimCluster.builder().setAll(settings).start()) {
      cluster.addNodes(4, Resource.newInstance(8192, 8));
      for (JsonNode each : advice) {
        if (!each.get("needsRestart").asBoolean()) {
          cluster.refreshQueues(settingsOf(each));
        }
      }
    }
    return advice;
  }

  static Map<String, String> settingsOf(JsonNode advice) {
    Map<String, String> changes = new TreeMap<>();
    advice
        .get("settings")
        .fields()
        .forEachRemaining(key -> changes.put(key.getKey(), key.getValue().asText()));
    return changes;
  }

  static Map<String, String> allSettingsOf(JsonNode advice) {
    Map<String, String> changes = new TreeMap<>();
    advice.forEach(each -> changes.putAll(settingsOf(each)));
    return changes;
  }
}
