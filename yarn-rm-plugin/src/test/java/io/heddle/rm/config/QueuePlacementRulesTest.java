package io.heddle.rm.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.settings.Problem;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Rules;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueuePlacementRulesTest {
  private final List<Problem> problems = new ArrayList<>();

  private QueuePlacementRules read(String... lines) {
    Configuration conf = new Configuration(false);
    conf.set("yarn.scheduler.capacity.root.queues", "a,b,users,heddle");
    conf.set("yarn.scheduler.capacity.root.a.queues", "x,y");
    for (String line : lines) {
      conf.set("yarn.scheduler.capacity." + line.split("=", 2)[0], line.split("=", 2)[1]);
    }
    return new QueuePlacementRules(conf, HeddleSchema.ALL, problems);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "root.b, 9, 50",
    "root.a.x, 4, 50",
    "root.a.y, 2147483647, 50",
    "root.a.made, 4, 50",
    "root.users.ann, 3, 50",
    "root.users.team.bob, 3, 50",
    "root.heddle, 1, 50"
  })
  void eachRuleComesFromTheNearestQueueThatSetsIt(String queue, int perHost, int perRack) {
    Rules rules =
        read(
                "root.heddle.max-per-host=9",
                "root.heddle.max-per-rack=50",
                "root.a.heddle.max-per-host= 4 ",
                "root.a.y.heddle.max-per-host=None",
                "root.users.auto-queue-creation-v2.template.heddle.max-per-host=3",
                "root.heddle.heddle.max-per-host=1")
            .of(queue);

    assertThat(problems).isEmpty();
    assertThat(
            List.of(rules.get(PlacementRules.MAX_PER_HOST), rules.get(PlacementRules.MAX_PER_RACK)))
        .containsExactly(perHost, perRack);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "root.a.heddle.max-per-hots=1 | did you mean yarn.scheduler.capacity.root.a.heddle.max-per-host?",
        "root.a.heddle.max-per-host=two | a whole number",
        "root.a.heddle.gang=4 | a job's tag only",
        "a.heddle.max-per-host=1 | full path",
        "heddle.nodes.require=a=b | full path"
      })
  void aBadRuleIsNamed(String line, String words) {
    read(line);

    assertThat(problems).singleElement().asString().contains(line.split("=")[0], words);
  }

  @Test
  void otherThingsMayBeCalledHeddle() {
    read(
        "root.heddle.capacity=10",
        "root.a.accessible-node-labels.heddle.capacity=10",
        "root.a.user-settings.heddle.weight=2",
        "multi-node-sorting.policy.heddle.class=x");

    assertThat(problems).isEmpty();
  }
}
