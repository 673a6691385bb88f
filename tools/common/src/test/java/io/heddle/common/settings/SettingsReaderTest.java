package io.heddle.common.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsReaderTest {
  private static final List<Setting<?>> ALL =
      Arrays.asList(
          Setting.flag("enabled", true, "A flag."),
          Setting.integer("count", 4, 1, 10, "A count."),
          Setting.share("share", 0.5, "A share."),
          Setting.duration("wait", "3s", Duration.ZERO, Duration.ofHours(1), "A time."));

  private final List<Problem> problems = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "enabled, FALSE, false",
    "count, ' 10 ', 10",
    "count, '', 4",
    "share, 1, 1.0",
    "wait, 0, PT0S",
    "wait, 250ms, PT0.25S",
    "wait, 2 m, PT2M",
    "wait, 1h, PT1H"
  })
  void reads(String key, String text, String expected) {
    assertThat(reader(key, text).get(setting(key))).hasToString(expected);
    assertThat(problems).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "enabled, yes, true or false",
    "count, 11, a whole number from 1 to 10",
    "count, 99999999999, a whole number from 1 to 10",
    "share, 0, a number above 0 and up to 1",
    "share, 80, a number above 0 and up to 1",
    "share, NaN, a number above 0 and up to 1",
    "share, 0.5f, a number above 0 and up to 1",
    "wait, 3, 'a time from 0ms to 1h, with its unit (ms, s, m or h)'",
    "wait, -1s, 'a time from 0ms to 1h, with its unit (ms, s, m or h)'",
    "wait, 999999999999h, 'a time from 0ms to 1h, with its unit (ms, s, m or h)'"
  })
  void refusesWithKeyValueAndWhatIsAllowed(String key, String text, String allowed) {
    assertThat(reader(key, text).get(setting(key))).isEqualTo(setting(key).defaultValue());
    assertThatThrownBy(() -> Problem.throwIfAny(problems))
        .hasMessage("Invalid Heddle settings: x.%s = '%s': must be %s", key, text, allowed);
  }

  @ParameterizedTest
  @CsvSource({
    "enabeld, did you mean x.enabled?",
    "WAIT, did you mean x.wait?",
    "colour-scheme, 'the settings here are enabled, count, share, wait'"
  })
  void helpsWithAnUnknownKey(String key, String help) {
    reader(key, "1").rejectUnknown(ALL);

    assertThat(problems).extracting(Problem::message).containsExactly("unknown setting; " + help);
  }

  @Test
  void aValueCannotForgeALogLine() {
    reader("count", "1\nERROR forged").get(setting("count"));

    assertThat(Problem.describe(problems)).contains("1?ERROR forged");
  }

  private SettingsReader reader(String key, String text) {
    return new SettingsReader("x.", Collections.singletonMap(key, text), problems);
  }

  private static Setting<?> setting(String key) {
    return ALL.stream().filter(setting -> setting.key().equals(key)).findFirst().get();
  }
}
