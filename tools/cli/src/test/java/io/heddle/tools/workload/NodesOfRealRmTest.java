package io.heddle.tools.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("every-version")
class NodesOfRealRmTest {
  @TempDir Path folder;

  @Test
  void readsWhatAResourceManagerServes() throws Exception {
    try (SimCluster cluster = SimCluster.builder().dominantResources(Size.GPU).web().start()) {
      SimNode busy = cluster.addNode(Resource.newInstance(65_536, 16, Map.of(Size.GPU, 4L)));
      cluster.startApp("default").allocate(SimApp.ask(1, Resource.newInstance(4096, 2), 1));
      cluster.heartbeatAll();
      assertThat(readNodes(cluster, new ArrayList<>())).hasSize(1);

      SimNode twin = cluster.addNode(busy.host(), 9000, Resource.newInstance(8192, 4));
      cluster.addNode(Resource.newInstance(8192, 4)).unregister();
      cluster.drain();

      List<String> notes = new ArrayList<>();
      assertThat(readNodes(cluster, notes))
          .containsExactlyInAnyOrder(
              new Node(busy.id().toString(), busy.host(), Size.of(65_536, 16).with(Size.GPU, 4)),
              new Node(twin.id().toString(), busy.host(), Size.of(8192, 4)));
      assertThat(notes).singleElement().asString().endsWith("1 left out as SHUTDOWN");
    }
  }

  private List<Node> readNodes(SimCluster cluster, List<String> notes) throws Exception {
    String address = cluster.conf().get(YarnConfiguration.RM_WEBAPP_ADDRESS);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + "/ws/v1/cluster/nodes"))
            .header("Accept", "application/json")
            .build();
    Path saved = folder.resolve("nodes-" + cluster.nodes().size() + ".json");
    HttpClient.newHttpClient().send(request, BodyHandlers.ofFile(saved));
    return InputFiles.nodes(saved, notes::add);
  }
}
