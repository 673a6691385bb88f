package io.heddle.rm.placement;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** The change of a setting that would end one {@link Reason} for a wait. Immutable. */
@InterfaceAudience.Private
public final class Advice {
  /** What must follow the change. */
  public enum Effect {
    REFRESH("refresh the queues"),

    UNLESS_OVERTAKEN("refresh the queues; other jobs may take the freed room first"),
    NEXT_CONTAINER("refresh the queues; it takes effect as containers end or are preempted"),
    NEXT_APPLICATION("refresh the queues; it takes effect once an application ends"),
    RESTART("restart the ResourceManager"),
    NODE("restart that NodeManager"),
    RESUBMIT("submit the job again");

    private final String step;

    Effect(String step) {
      this.step = step;
    }

    /** The name in the API. */
    public String key() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** A key, or a job's tag with its present value. */
  public final String setting;

  /** Null if it is not set. */
  public final @Nullable String present;

  /** A value that would do; null if only the operator can know one. Empty removes the key. */
  public final @Nullable String value;

  /** Further keys that must change with it, or Hadoop would refuse the change. */
  public final Map<String, String> also;

  public final Effect effect;

  private Advice(
      String setting,
      @Nullable String present,
      @Nullable String value,
      Map<String, String> also,
      Effect effect) {
    this.setting = setting;
    this.present = present;
    this.value = value;
    this.also = also;
    this.effect = effect;
  }

  public static Advice set(String key, Object value) {
    return set(key, value, Effect.REFRESH);
  }

  public static Advice set(String key, @Nullable Object value, Effect effect) {
    return new Advice(
        key, null, value == null ? null : value.toString(), Collections.emptyMap(), effect);
  }

  /** Leads with the first of some changes; null if there are none. */
  public static @Nullable Advice ofAll(Map<String, String> changes, Effect effect) {
    Map<String, String> rest = new LinkedHashMap<>(changes);
    String first = rest.keySet().stream().findFirst().orElse(null);
    return first == null ? null : set(first, rest.remove(first), effect).with(rest);
  }

  /** For a rule, which is set by a queue's key or by a tag such as {@code heddle.gang=4}. */
  public static Advice ofRule(String source, String value) {
    int equals = source.indexOf('=');
    return equals < 0
        ? set(source, value)
        : set(source, value, Effect.RESUBMIT).from(source.substring(equals + 1));
  }

  /** The same, where the setting now has this value. */
  public Advice from(@Nullable String now) {
    return new Advice(setting, now, value, also, effect);
  }

  /** The same, for an ask that others come before. */
  public Advice behindOthers() {
    return new Advice(setting, present, value, also, Effect.UNLESS_OVERTAKEN);
  }

  public Advice with(Map<String, String> further) {
    return new Advice(setting, present, value, Collections.unmodifiableMap(further), effect);
  }

  /** What to do, as a sentence. */
  @Override
  public String toString() {
    if (value != null && value.equals(present)) {
      return setting + " is " + value + " already: " + effect.step + ".";
    }
    String name = effect == Effect.RESUBMIT ? "the tag " + setting.split("=", 2)[0] : setting;
    StringBuilder text =
        new StringBuilder(value == null ? "Change " : value.isEmpty() ? "Remove " : "Set ")
            .append(name)
            .append(present == null ? " (not set now)" : " (now " + present + ")")
            .append(value == null || value.isEmpty() ? "" : " to " + value);
    also.forEach((key, other) -> text.append(", ").append(key).append(" to ").append(other));
    return text.append(", and ").append(effect.step).append('.').toString();
  }
}
