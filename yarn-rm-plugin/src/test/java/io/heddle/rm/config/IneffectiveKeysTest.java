package io.heddle.rm.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.HeddleSchema;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the keys of the tables, {@code ~} stands for the Capacity Scheduler's prefix. */
class IneffectiveKeysTest {
  private final Configuration conf = new Configuration(false);

  @BeforeEach
  void declareQueues() {
    set("~root.queues", "etl, users,middle");
    set("~root.etl.queues", "daily");
    set("~root.users.auto-queue-creation-v2.enabled", "true");
    set("~root.gone.queues", "child");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "~multi-node-sorting.polcy                  | no such key     | ~multi-node-sorting.policy?",
        "~root.etl.daily.multinode-sorting.policy   | no such key     | ~root.etl.daily.multi-node-sorting.policy?",
        "~root.etl.hedle.max-per-host               | no such rule    | ~root.etl.heddle.max-per-host?",
        "~root.etl.Heddle.am.nodes.require          | no such rule    | ~root.etl.heddle.am.nodes.require?",
        "hedle.scheduler.ramp                       | no such setting | heddle.scheduler.ramp?",
        "~heddle.scheduler.ramp                     | no such setting | mean heddle.scheduler.ramp?",
        "~root.etl.dayly.multi-node-sorting.policy  | no queue root.etl.dayly | ~root.etl.daily.multi-node-sorting.policy?",
        "~daily.multi-node-sorting.policy           | no queue daily  | ~root.etl.daily.multi-node-sorting.policy?",
        "~root.gone.child.multi-node-sorting.policy | no queue root.gone.child | full path",
        "~root.elt.heddle.max-per-host              | no queue root.elt | ~root.etl.heddle.max-per-host?",
        "~root.etl.multi-node-sorting.policy        | is a parent     | each leaf queue",
        "~root.users.multi-node-sorting.policy      | is a parent     | each leaf queue"
      })
  void aKeyThatDoesNothingIsNamedWithItsFix(String key, String problem, String fix) {
    set(key, "2");

    assertThat(warnings())
        .singleElement()
        .satisfies(
            warning -> {
              assertThat(warning.key).isEqualTo(full(key));
              assertThat(warning.problem).contains(problem);
              assertThat(warning.fix).contains(full(fix));
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "~multi-node-sorting.policy",
        "~multi-node-sorting.policy.pack.class",
        "~root.etl.daily.multi-node-sorting.policy",
        "~root.users.ann.multi-node-sorting.policy",
        "~root.users.auto-queue-creation-v2.leaf-template.multi-node-sorting.policy",
        "~root.etl.heddle.max-per-host",
        "~root.middle.capacity",
        "heddle.scheduler.ramp"
      })
  void aKeyThatWorksIsLeftAlone(String key) {
    set(key, "2");

    assertThat(warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "least-work, priority_first, 1",
    "least-work, userlimit_first, 0",
    "none, priority_first, 0"
  })
  void anOrderThatPreemptionWouldUndoIsNamed(String order, String within, int count) {
    set("~root.etl.heddle.order", order);
    set(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ORDER_POLICY, within);

    assertThat(warnings())
        .hasSize(count)
        .allMatch(one -> !one.isMistake && one.fix.contains("userlimit_first"));
  }

  @ParameterizedTest
  @CsvSource({
    "pack, threshold, 0",
    "spread, threshold, 1",
    "none, threshold, 1",
    "pack, treshold, 0",
    "none, keep-room, 0"
  })
  void aSettingThatNoPolicyBelowReadsIsNamed(String policy, String setting, int count) {
    set("~root.etl.daily.heddle.policy", policy);
    set("~root.etl.heddle.policy." + setting, setting.equals("threshold") ? "0.5" : "false");

    assertThat(warnings()).hasSize(count);
  }

  @Test
  void aParentsPolicyWorksUnderHeddleScheduler() {
    set("~root.etl.multi-node-sorting.policy", "pack");
    set(YarnConfiguration.RM_SCHEDULER, HeddleScheduler.class.getName());

    assertThat(warnings()).isEmpty();
  }

  @Test
  void aKeyCannotForgeALineOfTheLog() {
    set("~root.x\nINFO all is well.multi-node-sorting.policy", "pack");

    assertThat(warnings()).singleElement().asString().contains("all is well").doesNotContain("\n");
  }

  private void set(String key, String value) {
    conf.set(full(key), value);
  }

  private static String full(String key) {
    return key.replace("~", QueueTree.PREFIX);
  }

  private List<ConfigWarning> warnings() {
    return IneffectiveKeys.find(
        conf, HeddleSchema.ALL, new QueuePlacementRules(conf, HeddleSchema.ALL, new ArrayList<>()));
  }
}
