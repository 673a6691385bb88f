package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static io.heddle.tools.it.opportunistic.NodeManagers.withProcessor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opportunistic asks are read as guaranteed ones are: each case is compared with its twin. */
@Tag("every-version")
class ValidationTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";
  private static final String GPU = "yarn.io/gpu";

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster(withPartitions());

  private final SimCluster cluster = FIXTURE.sim();
  private final NodeManagers nms = new NodeManagers(cluster);

  /** By partition. */
  private final Map<String, String> hosts = new HashMap<>();

  private static SimCluster.Builder withPartitions() {
    SimCluster.Builder builder =
        withProcessor()
            .dominantResources(GPU)
            .set("heddle.opportunistic.allowed-resource-types", GPU)
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .set("yarn.node-labels.exclusive-enforced-partitions", "own")
            .set(ROOT + "queues", "default,small")
            .set(ROOT + "default.capacity", 50)
            .set(ROOT + "default.accessible-node-labels", "fast,own,lent,unknown")
            .set(ROOT + "small.capacity", 50)
            .set(ROOT + "small.maximum-allocation-mb", 2048)
            .set(ROOT + "small.accessible-node-labels", "slow")
            .set(ROOT + "small.default-node-label-expression", "slow");
    for (String label : List.of("fast", "own", "lent", "slow")) {
      String queue = label.equals("slow") ? "small" : "default";
      builder.set(ROOT + "accessible-node-labels." + label + ".capacity", 100);
      builder.set(ROOT + queue + ".accessible-node-labels." + label + ".capacity", 100);
    }
    return builder;
  }

  @BeforeEach
  void addOneNodeToEachPartition() throws IOException {
    RMNodeLabelsManager labels = cluster.context().getNodeLabelManager();
    for (String label : List.of("", "fast", "own", "slow", "lent")) {
      String host = hosts.computeIfAbsent(label, unused -> SimRacks.host(0, hosts.size()));
      if (!label.isEmpty() && !labels.containsNodeLabel(label)) {
        labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance(label, !label.equals("lent"))));
        labels.addLabelsToNode(Map.of(NodeId.newInstance(host, 0), Set.of(label)));
      }
      nms.addNode(host, SimCluster.NODE_PORT, Resource.newInstance(4096, 8, Map.of(GPU, 2L)));
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "too much memory,         default, 99999,  1, 0, *,       ",
    "negative memory,         default,    -5,  1, 0, *,       ",
    "too many vcores,         default,  1024, 99, 0, *,       ",
    "too many GPUs,           default,  1024,  1, 9, *,       ",
    "over the queue's limit,  small,    3072,  1, 0, *,       ",
    "unknown label,           default,  1024,  1, 0, *,       unknown",
    "label denied to queue,   small,    1024,  1, 0, *,       fast",
    "two labels,              default,  1024,  1, 0, *,       fast&&lent",
    "label on a rack,         default,  1024,  1, 0, /rack-0, fast"
  })
  void aBadAskGetsTheErrorOfAGuaranteedOneUntilItIsWithdrawn(
      String name, String queue, long memory, int vcores, long gpus, String place, String label) {
    ProxiedMaster am = nms.startMaster("user", submission -> submission.setQueue(queue));
    ResourceRequest bad = ask(1, memory, 1);
    bad.setCapability(Resource.newInstance(memory, vcores, Map.of(GPU, gpus)));
    bad.setResourceName(place);
    bad.setNodeLabelExpression(label);
    Throwable expected = catchThrowable(() -> am.allocate(guaranteed(bad))).getCause();
    assertThat(expected).isInstanceOf(InvalidResourceRequestException.class);

    assertThatThrownBy(() -> am.allocate(ask(2, 512, 1), bad))
        .cause()
        .isExactlyInstanceOf(expected.getClass())
        .hasMessage(expected.getMessage());
    assertThat(nms.recorded(am.app)).isEmpty();

    bad.setNumContainers(0);
    assertThat(am.allocate(ask(2, 512, 1), bad)).hasSize(1);
    assertThat(am.drain()).isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "below the minimum,            default,     ,        1, 0, 0,     , ''",
    "between steps,                default,     ,     1500, 3, 1,     , ''",
    "its own label,                default,     ,     1024, 1, 0, fast, fast",
    "the queue's default label,    small,       ,     1024, 1, 0,     , slow",
    "the application's label,      default, fast,     1024, 1, 0,     , fast",
    "an explicit default,          default, fast,     1024, 1, 0,   '', ''",
    "kept out of an enforced one,  default, fast,     1024, 1, 0,  own, fast",
    "kept inside an enforced one,  default,  own,     1024, 1, 0, fast, own"
  })
  void aGoodAskGetsTheSizeAndPartitionOfAGuaranteedOne(
      String name,
      String queue,
      String applicationLabel,
      long memory,
      int vcores,
      long gpus,
      String label,
      String partition) {
    ProxiedMaster am =
        nms.startMaster(
            "user",
            submission -> {
              submission.setQueue(queue);
              submission.setNodeLabelExpression(applicationLabel);
            });
    ResourceRequest good = ask(1, memory, 1);
    good.setCapability(Resource.newInstance(memory, vcores, Map.of(GPU, gpus)));
    good.setNodeLabelExpression(label);

    List<Container> granted = am.allocate(good);
    Container twin = am.await(1, guaranteed(good)).get(0);

    assertThat(perHost(granted)).isEqualTo(Map.of(hosts.get(partition), 1L));
    assertThat(granted.get(0).getResource()).isEqualTo(twin.getResource());
    assertThat(granted.get(0).getNodeId()).isEqualTo(twin.getNodeId());
  }

  @Test
  void unlabelledAsksBorrowIdleRoomOfNonExclusivePartitionsOnly() {
    assertThat(perHost(nms.startMaster().allocate(ask(1, 1024, 100))))
        .isEqualTo(Map.of(hosts.get(""), 9L, hosts.get("lent"), 4L));
  }

  @Test
  void containersNeverQueueForAFurtherResourceType() {
    ResourceRequest gpu = ask(1, 1024, 10);
    gpu.setCapability(Resource.newInstance(1024, 1, Map.of(GPU, 1L)));
    gpu.setNodeLabelExpression("fast");

    assertThat(nms.startMaster().allocate(gpu)).hasSize(2);
  }

  @Test
  void aNodeThatMovedToAnotherPartitionIsRefused() throws IOException {
    ProxiedMaster am = nms.startMaster("user", submission -> submission.setQueue("small"));
    RMNodeLabelsManager labels = cluster.context().getNodeLabelManager();
    NodeId host = NodeId.newInstance(hosts.get("slow"), 0);
    labels.replaceLabelsOnNode(Map.of(host, Set.of("fast")));
    cluster.drain();
    assertThat(am.allocate(ask(1, 1024, 1))).isEmpty();

    labels.replaceLabelsOnNode(Map.of(host, Set.of("slow")));
    cluster.drain();
    assertThat(am.drain()).hasSize(1);
  }

  @Test
  void asksPastTheLimitsAreRefusedAndLeaveNothing() {
    ProxiedMaster am = nms.startMaster();
    ResourceRequest[] tooMany =
        IntStream.range(0, 100_001)
            .mapToObj(priority -> ask(priority, 1024, 1))
            .toArray(ResourceRequest[]::new);

    assertThatThrownBy(() -> am.allocate(tooMany))
        .cause()
        .isInstanceOf(InvalidResourceRequestException.class)
        .hasMessageContaining("at most 100000 may wait");
    assertThatThrownBy(() -> am.allocate(NodeManagers.at("h".repeat(1025), 1, true)))
        .cause()
        .isInstanceOf(InvalidResourceRequestException.class)
        .hasMessageContaining("more than 1024 characters");
    assertThat(am.drain()).isEmpty();
  }

  private static ResourceRequest guaranteed(ResourceRequest ask) {
    ResourceRequest twin = ResourceRequest.clone(ask);
    twin.setExecutionTypeRequest(ExecutionTypeRequest.newInstance());
    return twin;
  }
}
