package io.heddle.rm.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.settings.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueuePoliciesTest {
  private final Configuration conf = new Configuration(false);
  private final List<Problem> problems = new ArrayList<>();

  private void choose(String path, String policy) {
    conf.set("yarn.scheduler.capacity." + path + "multi-node-sorting.policy", policy);
  }

  private QueuePolicies read() {
    return QueuePolicies.read(
        conf, Arrays.asList("all", "own", "old", "leaf", "wild", "parent"), problems);
  }

  @ParameterizedTest
  @CsvSource({
    "root.a, own",
    "root.a.child, own",
    "root.a.child.below, own",
    "root.none.child, ''",
    "root.none, ''",
    "root.managed.ann, old",
    "root.users.ann, leaf",
    "root.users.declared, all",
    "root.users.team.ann, wild",
    "root.teams.red.ann, parent",
    "root.teams.ann, all",
    "root.other.ann, all"
  })
  void aQueueHasItsOwnPolicyOrItsTemplatesOrItsParentsOrTheClusters(String queue, String policy) {
    choose("", "all");
    choose("root.a.", " own ");
    choose("root.none.", "");
    choose("root.managed.leaf-queue-template.", "old");
    choose("root.users.auto-queue-creation-v2.leaf-template.", "leaf");
    choose("root.users.*.auto-queue-creation-v2.template.", "wild");
    choose("root.teams.auto-queue-creation-v2.parent-template.", "parent");
    conf.set("yarn.scheduler.capacity.root.users.queues", "team, declared");

    assertThat(read().of(queue)).isEqualTo(policy);
    assertThat(problems).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "root.other, pack, false",
    "root.keyed.child, own, true",
    "root.keyed.ruled, spread, false",
    "root.both, spread, false",
    "root.lifted.child, all, true",
    "root.users.ann, spread, false"
  })
  void theNearestRuleOrKeyCountsAndOnOneQueueTheRule(String queue, String policy, boolean byClass) {
    choose("", "all");
    choose("root.keyed.", "own");
    choose("root.both.", "own");
    Map.of(
            "root", "Pack",
            "root.keyed.ruled", "spread",
            "root.both", "spread",
            "root.lifted", "none",
            "root.users.auto-queue-creation-v2.template", "spread")
        .forEach(
            (path, name) -> conf.set("yarn.scheduler.capacity." + path + ".heddle.policy", name));

    assertThat(read().of(queue)).isEqualTo(policy);
    assertThat(read().isDefinedByClass(queue)).isEqualTo(byClass);
  }

  @Test
  void aPolicyThatIsNotDefinedIsAProblem() {
    choose("root.a.", "wilde");

    read();

    assertThat(problems).hasSize(1);
    assertThat(problems.get(0).key())
        .isEqualTo("yarn.scheduler.capacity.root.a.multi-node-sorting.policy");
    assertThat(problems.get(0).message()).endsWith("did you mean wild?");
  }
}
