package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.POLICY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.rm.feature.autoscale.HostAdvice;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.it.fixture.Why;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Marked hosts, and placement that lets hosts go. */
@Tag("every-version")
class ScaleInTest extends ScaledCluster {
  @Test
  void aMarkedHostGetsNoMapThatWantsItAndCanGo() {
    start();
    List<SimNode> hosts = hosts(2);
    SimNode idle = hosts.get(1);
    pass(11);
    assertThat(advice().mark)
        .extracting(spare -> spare.host, spare -> spare.idleSeconds)
        .contains(tuple(idle.host(), 11L));

    cluster.admin().mark(idle.host(), true);
    List<Container> maps = job().allocate(onHosts(1, 1, 1, true, List.of(idle)));

    assertThat(maps).map(Container::getNodeId).containsExactly(hosts.get(0).id());
    assertThat(advice().remove).containsExactly(idle.host());
  }

  @Test
  void aMarkedHostIsWantedBackBeforeANewOneIsAdded() {
    start();
    List<SimNode> hosts = hosts(2);
    hosts.forEach(node -> cluster.admin().mark(node.host(), true));
    SimApp app = job();
    assertThat(app.allocate(anywhere(1, 64))).isEmpty();
    assertThat(Why.firstAskOf(app).explanation).contains("heddle-drain=true");

    HostAdvice advice = advice();
    assertThat(advice.add).isEmpty();
    assertThat(advice.unmark).hasSize(1);
    assertThat(advice.remove).hasSize(1).doesNotContainAnyElementsOf(advice.unmark);

    cluster.admin().mark(advice.unmark.get(0), false);
    assertThat(app.await(1)).hasSize(1);
  }

  /** As after a failover, when the store has the mark and the scheduler has yet to hear of it. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHostThatJoinsWithItsMarkGetsNothing(boolean portsInNames) {
    start("yarn.scheduler.include-port-in-node-name=" + portsInNames);
    SimNode first = hosts(1).get(0);
    SimApp app = job();
    app.await(1, anywhere(2, 64));
    cluster.admin().mark(first.host(), true);

    cluster.addNode(first.host(), SimCluster.NODE_PORT + 1, gb(64));
    cluster.heartbeatAll();
    assertThat(app.allocate()).isEmpty();

    cluster.admin().mark(first.host(), false);
    assertThat(app.await(1)).hasSize(1);
  }

  @Test
  void aMarkEndsTheHostsReservation() {
    start();
    SimNode host = hosts(1).get(0);
    SimApp small = job();
    Container running = fill(small, host, 1, 8).get(0);
    SimNode full = hosts(1).get(0);
    fill(small, full, 1, 64);
    hosts(2).forEach(node -> cluster.admin().mark(node.host(), true));
    SimApp large = job();
    large.allocate(anywhere(1, 64));
    assertThat(cluster.reservedNodes()).containsExactly(host.id());

    cluster.admin().mark(host.host(), true);
    cluster.finish(running);
    pass(1);

    assertThat(cluster.reservedNodes()).isEmpty();
    assertThat(large.allocate()).isEmpty();
  }

  @Test
  void aHostWithoutShuffleDataCanGoWhileItsApplicationRuns() {
    start();
    List<SimNode> hosts = hosts(3);
    SimApp session = job();
    SimUse.on(hosts.get(0), clock::millis, container -> 100);
    SimUse writer = SimUse.on(hosts.get(1), clock::millis, container -> 100);
    writer.holds(session.id(), 1000);
    for (SimNode host : hosts) {
      Container task = fill(session, host, 1, 8).get(0);
      pass(1);
      cluster.finish(task);
    }
    pass(3);
    pass(3);
    assertThat(advice().empty).containsExactly(hosts.get(0).host());
    assertThat(advice().shuffleOnly).isEqualTo(names(hosts.subList(1, 3)));

    hosts.forEach(node -> cluster.admin().mark(node.host(), true));
    assertThat(advice().remove).containsExactly(hosts.get(0).host());
    assertThat(advice().draining).map(host -> host.shuffleData).containsExactly(false, true, true);

    writer.holds(session.id(), 0);
    pass(3);
    assertThat(advice().remove).isEqualTo(names(hosts.subList(0, 2)));
  }

  @Test
  void hostsWhoseWorkFitsOnTheOthersAreMarkedWithinTheBudget() {
    start(POLICY + ".pack.class=" + SPREAD);
    hosts(8);
    started(job().await(8, anywhere(8, 8)));
    List<String> first = toMark();
    assertThat(first).hasSize(2);

    pass(20);
    assertThat(advice().mark).map(spare -> spare.idleSeconds).containsExactly(20L, 20L);
    first.forEach(host -> cluster.admin().mark(host, true));
    assertThat(toMark()).isEmpty();
    assertThat(advice().remove).isEmpty();
  }

  @Test
  void nothingIsMarkedOrRemovedWhileHeddleIsOff() throws Exception {
    start();
    cluster.admin().mark(hosts(2).get(0).host(), true);
    assertThat(advice().remove).hasSize(1);

    cluster.refreshQueues(Map.of("heddle.scheduler.enabled", "false"));

    assertThat(advice().remove).isEmpty();
    assertThat(toMark()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {SchedulerSettings.PACK, SPREAD})
  void executorsTakeTheMastersHostsLast(String policy) {
    start(AM_RULE, POLICY + ".pack.class=" + policy);
    SimNode onDemand = host("on-demand");
    SimNode spot = host("spot");
    SimApp app = job();
    fill(app, onDemand, 1, 32);

    assertThat(app.allocate(anywhere(3, 32)))
        .map(Container::getNodeId)
        .containsExactly(spot.id(), spot.id(), onDemand.id());
  }

  @Test
  void packOpensNoEmptyHostForLocalityWhileAnotherHasRoom() {
    start();
    List<SimNode> hosts = hosts(3);
    fill(job(), hosts.get(0), 1, 32);

    assertThat(job().allocate(onHosts(1, 2, 32, true, hosts.subList(2, 3))))
        .map(Container::getNodeId)
        .containsExactly(hosts.get(0).id(), hosts.get(2).id());
  }

  @Test
  void packKeepsAnApplicationOnTheHostsThatItHas() {
    start();
    List<SimNode> hosts = hosts(2);
    fill(job(), hosts.get(0), 1, 48);
    SimApp app = job();
    fill(app, hosts.get(1), 1, 8);

    assertThat(app.allocate(anywhere(2, 8)))
        .map(Container::getNodeId)
        .containsOnly(hosts.get(1).id());
    assertThat(job().allocate(anywhere(1, 8)))
        .map(Container::getNodeId)
        .containsOnly(hosts.get(0).id());
  }
}
