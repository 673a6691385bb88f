package io.heddle.tools.report;

import io.heddle.rm.settings.Problem;
import io.heddle.rm.settings.Setting;
import io.heddle.rm.settings.SettingsReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** A command's option that is a time of up to a day, spelled as in a setting or with "min". */
public final class TimeOption {
  private TimeOption() {}

  public static Duration read(CommandSpec command, String option, String given, Duration shortest) {
    List<Problem> problems = new ArrayList<>();
    Duration time =
        new SettingsReader("", Map.of(option, given.replaceFirst("(?i)min$", "m")), problems)
            .get(Setting.duration(option, "1m", shortest, Duration.ofDays(1), ""));
    if (!problems.isEmpty() || given.isBlank()) {
      String fault = problems.isEmpty() ? option + " is empty" : problems.get(0).toString();
      throw new ParameterException(command.commandLine(), Terminal.line(fault));
    }
    return time;
  }
}
