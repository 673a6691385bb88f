package io.heddle.tools.check;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.PluginDefinition;
import io.heddle.rm.config.PolicyRule;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/settings.md in step with the plugins' settings classes. */
class SettingsPageTest {
  private static final Path HOME = Path.of(System.getProperty("heddle.home"));
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `([^`]+)` \\| ([^|]+) \\| ([^|]+) \\|");
  private static final Pattern HEDDLE_KEY =
      Pattern.compile("\\bheddle\\.(scheduler|opportunistic)\\.[a-z][a-z.-]*[a-z]");

  @Test
  void everySettingHasARowWithItsDefaultAndAllowedValues() throws IOException {
    Map<String, List<String>> declared = new HashMap<>();
    for (Setting<?> setting : HeddleSchema.ALL.settings) {
      declared.put(
          SchedulerSettings.PREFIX + setting.key(),
          cells(setting.defaultText(), setting.allowed()));
    }
    Stream.of(
            HeddleSchema.ALL.rules.stream()
                .filter(rule -> !rule.name().startsWith(PolicyRule.SETTINGS))
                .<Setting<?>>map(rule -> rule.setting)
                .toList(),
            PolicySettings.SPREAD,
            PolicySettings.PACK,
            PolicySettings.LOAD_GUARD)
        .flatMap(List::stream)
        .forEach(
            setting ->
                declared.put(setting.key(), cells(setting.defaultText(), setting.allowed())));
    for (var setting : OpportunisticSettings.ALL) {
      declared.put(setting.key(), cells(setting.defaultText(), setting.allowed()));
    }

    String page = Files.readString(HOME.resolve("docs/settings.md"));
    Map<String, List<String>> documented =
        ROW.matcher(page.substring(0, page.indexOf("## Hadoop's keys")))
            .results()
            .collect(
                toMap(
                    row -> row.group(1),
                    row -> List.of(row.group(2), row.group(3).replace("`", ""))));

    assertThat(documented).containsExactlyInAnyOrderEntriesOf(declared);
  }

  @Test
  void everyKeyThatTheManualNamesExists() throws IOException {
    try (Stream<Path> pages = Files.list(HOME.resolve("docs"))) {
      // The page on check shows a misspelt key on purpose.
      for (Path page :
          pages
              .filter(path -> path.toString().endsWith(".md") && !path.endsWith("check.md"))
              .toList()) {
        String text = Files.readString(page).replace("io.heddle.", "");
        assertThat(HEDDLE_KEY.matcher(text).results().map(MatchResult::group))
            .as("keys in %s", page)
            // Each plugin has keys of its own.
            .filteredOn(named -> !named.startsWith(PluginDefinition.PREFIX))
            .allMatch(
                named ->
                    HeddleKeys.ALL.stream().anyMatch(key -> (key + ".").startsWith(named + ".")));
      }
    }
  }

  private static List<String> cells(String defaultText, String allowed) {
    return List.of(defaultText.isEmpty() ? "none" : "`" + defaultText + "`", allowed);
  }
}
