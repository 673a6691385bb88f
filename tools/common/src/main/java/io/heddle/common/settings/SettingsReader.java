package io.heddle.common.settings;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** Reads the settings under one prefix. It goes on after a problem, so that all are reported. */
@InterfaceAudience.Private
public final class SettingsReader {
  private final String prefix;
  private final Map<String, String> values;
  private final List<Problem> problems;

  /**
   * Creates a reader.
   *
   * @param prefix what the full keys start with, its final dot included
   * @param values the values that are set, by key without the prefix
   * @param problems where problems are added
   */
  public SettingsReader(String prefix, Map<String, String> values, List<Problem> problems) {
    this.prefix = prefix;
    this.values = new TreeMap<>(values);
    this.problems = problems;
  }

  /** The setting's value; its default if it is unset, blank, or reported as a problem. */
  public <T> T get(Setting<T> setting) {
    String text = values.get(setting.key());
    if (text == null || text.trim().isEmpty()) {
      return setting.defaultValue();
    }
    try {
      return setting.parse(text.trim());
    } catch (IllegalArgumentException e) {
      reject(setting.key(), "must be " + setting.allowed());
      return setting.defaultValue();
    }
  }

  /** Reports a problem with a key, given without the prefix. */
  public void reject(String key, String message) {
    problems.add(new Problem(prefix + key, values.getOrDefault(key, ""), message));
  }

  /** Reports every key that is not one of {@code known}, with the likely spelling. */
  public void rejectUnknown(Collection<? extends Setting<?>> known) {
    List<String> keys = known.stream().map(Setting::key).collect(Collectors.toList());
    for (String key : values.keySet()) {
      if (!keys.contains(key)) {
        reject(
            key,
            Spelling.closest(key, keys)
                .map(meant -> "unknown setting; did you mean " + prefix + meant + "?")
                .orElse("unknown setting; the settings here are " + String.join(", ", keys)));
      }
    }
  }
}
