package io.heddle.am;

import static io.heddle.am.internal.state.World.group;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.state.GroupState;
import io.heddle.am.internal.state.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GroupSpecTest {
  private static Arguments refused(ThrowingCallable call, String message) {
    return arguments(message, call);
  }

  static Stream<Arguments> badValues() {
    GroupSpec.Builder spec = group("g", 1);
    return Stream.of(
        refused(() -> group("g", -1), "count must be from 0 to 100000, not -1"),
        refused(() -> group("g", 100_001), "count must be from 0 to 100000, not 100001"),
        refused(() -> group(" ", 1), "name must have 1 to 255 characters, not 0"),
        refused(() -> group("a\nb", 1), "must have no control characters: \"a b\""),
        refused(() -> GroupSpec.builder("g", 1, Resource.newInstance(0, 1)), "needs some memory"),
        refused(() -> GroupSpec.builder("g", 1, Resource.newInstance(1, -1)), "no negative amount"),
        refused(() -> spec.maxPerHost(0), "maxPerHost must be at least 1, not 0"),
        refused(() -> spec.maxPerRack(-2), "maxPerRack must be at least 1, not -2"),
        refused(() -> SharedCap.perHost(0), "shared cap per host must be at least 1, not 0"),
        refused(() -> spec.priority(-1), "priority must be at least 0, not -1"),
        refused(() -> spec.nodeLabel("a&&b"), "must be one label, not \"a&&b\""),
        refused(() -> spec.requireHosts(List.of()), "required hosts must be at least 1, not 0"),
        refused(() -> spec.preferHosts(List.of("")), "a preferred host must have 1 to 255"),
        refused(() -> spec.deadline(Duration.ZERO), "deadline must be at least 1 ms, not PT0S"),
        refused(() -> spec.shortfallGrace(Duration.ofSeconds(-1)), "must be at least 0 ms"),
        refused(
            () -> spec.restartBackOff(Duration.ofSeconds(2), Duration.ofSeconds(1)),
            "the longest back-off must be at least 2000 ms"),
        refused(() -> spec.maxRounds(0), "maxRounds must be at least 1, not 0"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badValues")
  void badValueIsRefusedByName(String message, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  @Test
  void endlessDeadlineDoesNotOverflow() {
    World world = new World(1);
    GroupState group = world.request(group("g", 1).deadline(Duration.ofSeconds(Long.MAX_VALUE)));

    world.pass(5000);

    assertThat(group.state()).isEqualTo(State.WAITING);
  }

  @Test
  void laterChangesToTheCallersObjectsDoNotReachTheSpec() {
    Resource size = Resource.newInstance(1024, 1);
    List<String> hosts = new ArrayList<>(List.of("a"));
    GroupSpec spec = GroupSpec.builder("g", 1, size).requireHosts(hosts).build();

    size.setMemorySize(1);
    hosts.add("b");

    assertThat(spec.rules.resource.getMemorySize()).isEqualTo(1024);
    assertThat(spec.rules.allows("b", "/rack")).isFalse();
  }
}
