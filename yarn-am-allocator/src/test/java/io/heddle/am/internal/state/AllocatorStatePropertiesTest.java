package io.heddle.am.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus;
import io.heddle.am.SharedCap;
import io.heddle.am.Specs;
import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.RequestIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.hadoop.yarn.api.records.ContainerId;

class AllocatorStatePropertiesTest {
  private static final int HOSTS = 9;

  /** Grants, losses, restarts and the framework's own changes of mind, in any order. */
  @Property(tries = 600, seed = "20260101")
  void capsHoldEachContainerIsAccountedForOnceAndNoRequestIsLeft(@ForAll long seed) {
    Story story = new Story(new Random(seed));
    for (int step = 0; step < 150; step++) {
      story.step();
      story.checkCaps();
    }
    story.end();
  }

  /**
   * With a scheduler that obeys the asks, what can be placed is, in one round and with no waste.
   */
  @Property(tries = 300, seed = "20260102")
  void offerIsFilledExactlyInWhateverOrderHostsReport(@ForAll long seed) {
    Random random = new Random(seed);
    World world = new World(1 + random.nextInt(14));
    world.up.stream().filter(host -> random.nextInt(4) == 0).forEach(world.full::add);
    int perHost = 1 + random.nextInt(5);
    int perRack = 1 + random.nextInt(9);
    // An idle host has room for 4.
    Map<String, Integer> roomByRack = new HashMap<>();
    world.up.stream()
        .filter(host -> !world.full.contains(host))
        .forEach(host -> roomByRack.merge(World.rackOf(host), Math.min(perHost, 4), Integer::sum));
    int room = roomByRack.values().stream().mapToInt(rack -> Math.min(rack, perRack)).sum();
    int count = random.nextInt(room + 1);
    GroupSpec.Builder spec = World.group("g", count).maxPerHost(perHost).maxPerRack(perRack);
    if (random.nextBoolean()) {
      spec.share(SharedCap.perHost(perHost));
    }
    GroupState group = world.request(spec);

    List<String> order = new ArrayList<>(world.up);
    do {
      Collections.shuffle(order, random);
    } while (world.grant(order) > 0);

    assertThat(group.state()).isEqualTo(GroupStatus.State.READY);
    assertThat(world.handedOver).hasSize(count);
    assertThat(world.released).isEmpty();
    assertThat(world.rounds).hasSize(Math.min(1, count));
    assertThat(world.asks).isEmpty();
  }

  private static final class Story {
    private final Random random;
    private final World world = new World(HOSTS);
    private final List<SharedCap> caps = List.of(SharedCap.perHost(2), SharedCap.perRack(4));
    private final List<GroupState> groups = new ArrayList<>();
    private final Map<GroupState, Integer> most = new HashMap<>();
    private final List<Grant> onTheWay = new ArrayList<>();
    private final List<Grant> delivered = new ArrayList<>();
    private final Set<ContainerId> completed = new HashSet<>();
    private final Set<ContainerId> reportedFailed = new HashSet<>();

    Story(Random random) {
      this.random = random;
      world.grantLife = 20_000;
      addGroup();
      world.step();
    }

    private void addGroup() {
      List<GroupRules> rules = new ArrayList<>();
      do {
        rules.add(anyRules("g" + (groups.size() + rules.size())));
      } while (rules.size() < 3 && random.nextInt(4) == 0);
      for (GroupState group : world.allocator.add(rules, rules.size() > 1)) {
        groups.add(group);
        most.put(
            group,
            group.rules.isElastic()
                ? group.rules.growTo
                : group.rules.onEveryHost || group.rules.adoptAll
                    ? GroupRules.MAX_COUNT
                    : group.rules.count);
      }
    }

    private GroupRules anyRules(String name) {
      boolean everywhere = random.nextInt(8) == 0;
      GroupSpec.Builder spec =
          (everywhere
                  ? GroupSpec.onEveryHost(name, World.SIZE)
                  : World.group(name, random.nextInt(7)))
              .priority(random.nextInt(3))
              .deadline(Duration.ofSeconds(20 + random.nextInt(100)))
              .reserveAfter(Duration.ofSeconds(random.nextInt(30)))
              .excludeFailingHosts(1 + random.nextInt(3), Duration.ofSeconds(15))
              .replaceLost(random.nextInt(5) > 0);
      sometimes(() -> spec.maxPerHost(1 + random.nextInt(2)));
      sometimes(() -> spec.maxPerRack(1 + random.nextInt(3)));
      sometimes(() -> spec.share(pick(caps)));
      sometimes(() -> spec.preferHosts(List.of(anyHost(), anyHost())));
      sometimes(() -> spec.excludeHosts(List.of(anyHost())));
      sometimes(() -> spec.requireHosts(List.of(anyHost(), "/r1", "/r2")));
      sometimes(spec::allOrNothing);
      sometimes(() -> sometimes(spec::keepTrying));
      sometimes(() -> sometimes(spec::adoptAll));
      sometimes(() -> sometimes(spec::restartOnSuccess));
      sometimes(() -> sometimes(() -> spec.maxRestarts(random.nextInt(3))));
      sometimes(() -> sometimes(() -> spec.restartTogether().replaceLost(true)));
      if (!everywhere) {
        sometimes(random.nextBoolean() ? spec::ranked : spec::preferPreviousHost);
        sometimes(() -> sometimes(() -> spec.growTo(7)));
      }
      return Specs.rulesOf(spec);
    }

    void step() {
      int choice = random.nextInt(100);
      if (choice < 22) {
        for (int i = 0; i < HOSTS; i++) {
          world.place(anyHost()).ifPresent(onTheWay::add);
        }
      } else if (choice < 45) {
        Collections.shuffle(onTheWay, random);
        for (int i = random.nextInt(5); i > 0 && !onTheWay.isEmpty(); i--) {
          deliver(onTheWay.remove(0));
        }
      } else if (choice < 70) {
        world.now += random.nextInt(2500);
        world.finishRead();
      } else if (choice < 90) {
        mishap();
      } else {
        changeOfMind();
      }
      if (random.nextInt(5) > 0) {
        world.advance();
      }
    }

    private void mishap() {
      switch (random.nextInt(8)) {
        case 0 -> {
          // A grant that breaks its ask, or comes long after it.
          if (!world.rounds.isEmpty()) {
            onTheWay.add(world.mint(pick(world.rounds).id, anyHost()));
          }
        }
        case 1 -> {
          if (!delivered.isEmpty()) {
            world.allocator.onGrant(pick(delivered));
          }
        }
        case 2 -> toggle(random.nextBoolean() ? world.up : world.full, anyHost());
        case 3 -> restart();
        case 4 -> {
          GroupState group = pick(groups);
          long ranked = RequestIds.withRank(RequestIds.nextRanked(group.key), random.nextInt(9));
          Grant inherited = world.mint(group.rules.ranked ? ranked : group.key << 24, anyHost());
          delivered.add(inherited);
          world.allocator.onInherited(inherited);
        }
        default -> {
          if (!world.containers.isEmpty()) {
            ContainerId id = pick(world.containers.keySet());
            completed.add(id);
            world.complete(id, pick(List.of(0, 1, 1, -100, -102)));
          }
        }
      }
    }

    /** The client resends every open ask in full, and the machine may or may not be told. */
    private void restart() {
      world.issuer++;
      world.asks.replaceAll((round, left) -> new World.Ask(round));
      sometimes(world.allocator::onResourceManagerRestart);
    }

    private void changeOfMind() {
      GroupState group = pick(groups);
      ContainerId any = world.running.isEmpty() ? null : pick(world.running.keySet());
      int choice = random.nextInt(13);
      if (choice < 4) {
        most.put(group, random.nextInt(8));
        group.resize(most.get(group));
      } else if (choice < 6 && groups.size() < 4) {
        addGroup();
      } else if (choice == 6) {
        group.cancel();
      } else if (choice == 7 && any != null) {
        world.running.get(any).release(any);
      } else if (choice >= 10 && any != null) {
        world.running.get(any).replace(any);
      } else if (any != null) {
        reportedFailed.add(any);
        world.running.get(any).reportFailure(any, "test");
      }
    }

    private void deliver(Grant grant) {
      delivered.add(grant);
      assertThat(world.allocator.onGrant(grant)).isTrue();
    }

    void checkCaps() {
      for (GroupState group : groups) {
        List<String> hosts = world.hostsOf(group::equals);
        assertThat(hosts.size() - group.replacements.all().size())
            .isLessThanOrEqualTo(most.get(group));
        if (group.rules.ranked) {
          assertThat(group.counted().stream().map(grant -> grant.rank))
              .as("%s", group.explain().text)
              .doesNotHaveDuplicates()
              .allMatch(group.ranks::isWanted);
        }
        assertThat(hosts).allMatch(host -> group.rules.allows(host, World.rackOf(host)));
        checkCap(hosts, group.rules.maxPerHost, group.rules.maxPerRack);
        assertThat(world.asks.keySet().stream().filter(round -> round.rules == group.rules).count())
            .isLessThan(2);
        assertThat(group.explain().text).contains(group.rules.name);
      }
      for (SharedCap shared : caps) {
        CapLimit cap = Specs.limitOf(shared);
        checkCap(
            world.hostsOf(group -> group.rules.sharedCaps.contains(cap)), cap.perHost, cap.perRack);
      }
    }

    private static void checkCap(List<String> hosts, int perHost, int perRack) {
      List<String> racks = hosts.stream().map(World::rackOf).toList();
      assertThat(hosts).allMatch(host -> Collections.frequency(hosts, host) <= perHost);
      assertThat(racks).allMatch(rack -> Collections.frequency(racks, rack) <= perRack);
    }

    /** With no further word from anyone, every wait ends by itself. */
    void end() {
      groups.stream()
          .filter(group -> group.rules.keepTrying || group.rules.isElastic())
          .forEach(GroupState::cancel);
      // A container may be found lost after 150 s, and its replacement has a deadline of its own.
      world.pass(272_000);
      assertThat(groups).noneMatch(group -> group.state() == GroupStatus.State.WAITING);
      onTheWay.forEach(this::deliver);
      world.allocator.releaseUnadopted();
      world.advance();

      assertThat(world.asks).isEmpty();
      for (GroupState group : groups) {
        assertThat(group.holdsBack()).isFalse();
        for (String host : world.up) {
          assertThat(group.caps.hostRoom(host, true))
              .as("no offer or claim is left under a cap")
              .isEqualTo(group.caps.hostRoom(host, false));
        }
      }
      assertThat(world.handedOver).doesNotHaveDuplicates();
      assertThat(world.released).doesNotHaveDuplicates();
      for (Grant grant : delivered) {
        boolean handedOver = world.handedOver.contains(grant.id);
        boolean released = world.released.contains(grant.id);
        if (handedOver) {
          assertThat(released)
              .as("only the framework gives back %s", grant.id)
              .isEqualTo(
                  world.givenBack.contains(grant.id)
                      || reportedFailed.contains(grant.id)
                      || world.writtenOff.contains(grant.id));
        } else {
          assertThat(released || completed.contains(grant.id)).as("%s leaked", grant.id).isTrue();
        }
      }
    }

    private void sometimes(Runnable action) {
      if (random.nextInt(5) < 2) {
        action.run();
      }
    }

    private String anyHost() {
      return World.host(random.nextInt(HOSTS));
    }

    private <T> T pick(Collection<T> from) {
      return new ArrayList<>(from).get(random.nextInt(from.size()));
    }

    private static void toggle(Set<String> hosts, String host) {
      if (!hosts.remove(host)) {
        hosts.add(host);
      }
    }
  }
}
