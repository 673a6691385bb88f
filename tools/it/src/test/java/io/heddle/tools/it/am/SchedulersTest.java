package io.heddle.tools.it.am;

import static io.heddle.tools.it.am.Framework.PATIENT;
import static io.heddle.tools.it.am.Framework.group;
import static io.heddle.tools.it.am.Framework.wholeHost;
import static io.heddle.tools.it.am.Framework.workers;
import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.ContainerGroup;
import io.heddle.am.SharedCap;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** Every scheduler enforces an offer's caps by itself. Ten hosts, in racks of 4, 4 and 2. */
@Tag("every-version")
@ParameterizedClass
@FieldSource("io.heddle.tools.cluster.Scheme#SCHEDULERS")
class SchedulersTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @Parameter Scheme scheme;
  private Framework framework;

  @BeforeParameterizedClassInvocation
  static void startCluster(Scheme scheme) {
    FIXTURE.start(SimCluster.builder(scheme).hostsPerRack(4)).addNodes(10, wholeHost());
  }

  @BeforeEach
  void startFramework() {
    framework = FIXTURE.closeLater(new Framework(FIXTURE.sim(), PATIENT));
  }

  @AfterEach
  void nothingIsLeftOver() {
    framework.runOn();
    assertThat(framework.master.pending()).isZero();
    assertThat(framework.client.grants()).isEqualTo(framework.granted.size());
  }

  @Test
  void tenWorkersOnTenHostsGetOneEachInOneRound() {
    ContainerGroup group = framework.request(workers(10).maxPerHost(1));

    assertThat(hostsOf(framework.fill(group))).hasSize(10).doesNotHaveDuplicates();
    assertThat(group.status().rounds()).isOne();
  }

  @Test
  void hostAndRackCapsHoldTogether() {
    // The racks can take 5, 5 and 2 hosts x 2 = 4.
    ContainerGroup group = framework.request(workers(14).maxPerHost(2).maxPerRack(5));

    List<Container> granted = framework.fill(group);

    assertThat(perHost(granted).values()).allMatch(containers -> containers <= 2);
    assertThat(hostsOf(granted).stream().collect(groupingBy(SimRacks::rackOf, counting())).values())
        .containsExactlyInAnyOrder(5L, 5L, 4L);
    assertThat(group.status().rounds()).isOne();
  }

  @Test
  void coordinatorIsNeverBesideAWorker() {
    SharedCap alone = SharedCap.perHost(1);
    ContainerGroup coordinator = framework.request(group("coordinator", 1).share(alone));
    ContainerGroup workers = framework.request(workers(9).share(alone));
    assertThat(workers.status().rounds()).as("the groups ask side by side").isOne();

    List<Container> all = new ArrayList<>(framework.fill(coordinator));
    all.addAll(framework.fill(workers));

    assertThat(hostsOf(all)).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void rackAloneIsExpandedIntoItsHosts() {
    ContainerGroup group = framework.request(workers(3).requireHosts(List.of("/rack-2")));

    assertThat(hostsOf(framework.fill(group)).stream().map(SimRacks::rackOf))
        .containsExactly("/rack-2", "/rack-2", "/rack-2");
  }

  @Test
  void preferredHostsAreFilledAndTheRestGoElsewhereAtOnce() {
    List<String> preferred = List.of(SimRacks.host(1, 3), SimRacks.host(2, 1));
    ContainerGroup group = framework.request(workers(4).maxPerHost(1).preferHosts(preferred));

    assertThat(hostsOf(framework.fill(group))).hasSize(4).containsAll(preferred);
    assertThat(group.status().rounds()).isOne();
  }

  @Test
  void lostWorkerIsReplacedOnTheOnlyHostUnderTheCap() {
    ContainerGroup group = framework.request(workers(10).maxPerHost(1));
    Container victim = framework.fill(group).get(4);

    framework.end(victim, 137);

    assertThat(hostsOf(framework.fill(group))).hasSize(10).doesNotHaveDuplicates();
    assertThat(framework.granted).hasSize(11);
  }

  @Test
  void groupWithNoRulesIsOnePlainAsk() {
    ContainerGroup group = framework.request(workers(25));
    framework.heartbeat();
    assertThat(framework.client.asks()).isOne();

    assertThat(framework.fill(group)).hasSize(25);
  }
}
