package io.heddle.opportunistic.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.common.settings.Problem;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OpportunisticSettingsTest {
  private final Configuration conf = new Configuration(false);

  @Test
  void keysAndDefaults() {
    assertThat(OpportunisticSettings.ALL)
        .extracting(setting -> setting.key() + "=" + setting.defaultText())
        .containsExactly(
            "heddle.opportunistic.max-containers-per-application=-1",
            "heddle.opportunistic.max-containers-per-user=-1",
            "heddle.opportunistic.max-queued-per-node=-1",
            "heddle.opportunistic.sample-size=128",
            "heddle.opportunistic.max-containers-per-call=1000",
            "heddle.opportunistic.place-in-resourcemanager=false",
            "heddle.opportunistic.allowed-resource-types=",
            "heddle.opportunistic.proxied-masters=opted-in");
    assertThat(read().get(OpportunisticSettings.MAX_CONTAINERS_PER_USER))
        .isEqualTo(Integer.MAX_VALUE);
  }

  @Test
  void valuesMayBePaddedOrComeFromVariablesAndOtherModulesKeysAreLeftAlone() {
    conf.set("cap", "12");
    conf.set("heddle.opportunistic.max-containers-per-user", "\n  ${cap} ");
    conf.set("heddle.scheduler.locality-wait", "1s");

    assertThat(read().get(OpportunisticSettings.MAX_CONTAINERS_PER_USER)).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "1025", "-1", "", "ten", "1.5", "4294967297", "99999999999999999999"})
  void aValueThatIsNotAllowedNamesKeyValueAndRange(String value) {
    conf.set("heddle.opportunistic.sample-size", value);

    assertThatThrownBy(() -> read().get(OpportunisticSettings.SAMPLE_SIZE))
        .hasMessage(
            "Invalid Heddle settings: heddle.opportunistic.sample-size = '"
                + value
                + "': must be a whole number from 1 to 1024");
  }

  @ParameterizedTest
  @CsvSource({
    "heddle.opportunistic.max-container-per-user, max-containers-per-user",
    "heddle.opportunistic.Sample-Size,            sample-size",
    "heddle.oportunistic.max-queued-per-node,     max-queued-per-node"
  })
  void anUnknownKeySuggestsTheNearest(String key, String meant) {
    conf.set(key, "1");

    assertThat(read().problems())
        .extracting(Problem::message)
        .containsExactly("unknown setting; did you mean heddle.opportunistic." + meant + "?");
  }

  @Test
  void allProblemsAreCollected() {
    conf.set("heddle.opportunistic.max-queued-per-node", "-2");
    conf.set("heddle.opportunistic.typo", "x");

    assertThat(read().problems())
        .extracting(problem -> problem.key() + " " + problem.value())
        .containsExactly(
            "heddle.opportunistic.max-queued-per-node -2", "heddle.opportunistic.typo x");
  }

  private OpportunisticSettings read() {
    return new OpportunisticSettings(conf, conf::get);
  }
}
