package io.heddle.rm.config;

import static io.heddle.rm.config.PolicySettings.PREFIX;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.common.settings.Problem;
import io.heddle.rm.policy.PackPolicy;
import io.heddle.rm.policy.SpreadPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyDefinitionTest {
  private final Configuration conf = new Configuration(false);
  private final List<Problem> problems = new ArrayList<>();

  @BeforeEach
  void definePolicies() {
    set("names", "spread, pack,pack.gently, other,default");
    set("spread.class", SpreadPolicy.class.getName());
    set("pack.class", PackPolicy.class.getName());
    set("pack.gently.class", " " + PackPolicy.class.getName() + "\n");
    set("other.class", "com.example.Policy");
  }

  @Test
  void readsTheListedPoliciesInOrder() {
    set("spare.class", PackPolicy.class.getName());
    set("other.sorting-interval.ms", "0");
    Map<String, PolicyDefinition> policies = read();

    assertThat(problems).isEmpty();
    assertThat(policies.keySet())
        .containsExactly("spread", "pack", "pack.gently", "other", "default");
    assertThat(policies.values())
        .extracting(PolicyDefinition::isIndexed)
        .containsExactly(true, true, true, false, false);
    assertThat(policies.get("default").className()).endsWith("ResourceUsageMultiNodeLookupPolicy");
    assertThat(policies.get("other").sortingIntervalMillis()).isZero();
    assertThat(policies.get("spread")).isEqualTo(PolicyDefinition.defaultSpread());
    assertThat(policies.get("pack")).isEqualTo(policies.get("pack.gently"));
  }

  @ParameterizedTest
  @CsvSource({
    "threshold, 0.8",
    "weights, 'vcores = 2, yarn.io/gpu=0'",
    "load-guard.cpu-threshold, 0.9",
    "load-guard.memory-threshold, 0.9",
    "load-guard.warm-up, 1m"
  })
  void twoNamesOfOneClassHaveTheirOwnSettings(String key, String value) {
    set("pack.gently." + key, value);
    Map<String, PolicyDefinition> policies = read();

    assertThat(problems).isEmpty();
    assertThat(policies.get("pack.gently")).isNotEqualTo(policies.get("pack"));
  }

  @Test
  void aThirdPartyKeepsItsOwnKeys() {
    set("other.flavour", "mint");
    set("other.helper.class", "com.example.Helper");
    set("other.load-guard.cpu-threshold", "0.9");
    read();

    assertThat(problems).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "pack.treshold, 0.8, policy.pack.threshold?",
    "pack.threshold, 80, must be a number above 0 and up to 1",
    "spread.threshold, 0.8, unknown setting",
    "default.weights, vcores=2, unknown setting",
    "pack.weights, vcores, must be a list such as",
    "pack.weights, vcores=-1, must be a list such as",
    "pack.weights, 'vcores=1,vcores=2', each type once",
    "pack.weights, gpu=2, 'the types are [memory-mb, vcores, yarn.io/gpu]'",
    "spread.weights, 'memory-mb=0,vcores=0,yarn.io/gpu=0', at least one weight must be above 0",
    "spread.sorting-interval.ms, -1, 0 or more",
    "spread.sorting-interval, 5, policy.spread.sorting-interval.ms?",
    "spread.load-guard.cpu-threshold, high, 'must be off, or a number'",
    "other.load-guard.cpu-treshold, 0.9, policy.other.load-guard.cpu-threshold?",
    "other.loadguard.cpu-threshold, 0.9, policy.other.load-guard.cpu-threshold?",
    "pakc.threshold, 0.8, policy.pack.threshold?",
    "name, pack, policy.names?",
    "pack.class, '', must be io.heddle.rm.policy.SpreadPolicy",
    "pack.class, io.heddle.rm.policy.PakPolicy, must be io.heddle.rm.policy.SpreadPolicy"
  })
  void reports(String key, String value, String message) {
    set(key, value);
    read();

    assertThat(problems).hasSize(1);
    assertThat(problems.get(0).key()).isEqualTo(PREFIX + key);
    assertThat(problems.get(0).value()).isEqualTo(value);
    assertThat(problems.get(0).message()).contains(message);
  }

  @Test
  void reportsEveryProblemAtOnce() {
    set("pack.threshold", "2");
    set("pack.wieghts", "vcores=2");
    set("spread.load-guard.warm-up", "soon");
    read();

    assertThat(problems).hasSize(3);
  }

  private void set(String key, String value) {
    conf.set(PREFIX + key, value);
  }

  private Map<String, PolicyDefinition> read() {
    return PolicyDefinition.readAll(
        conf, Arrays.asList("memory-mb", "vcores", "yarn.io/gpu"), problems);
  }
}
