package io.heddle.rm.placement;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.SettingsReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** The rules that are set on a queue, in a job's tags, or both. Immutable. */
@InterfaceAudience.Private
public final class Rules {
  public static final Rules NONE = new Rules(Collections.emptyList());

  /** One value, and where it was set. */
  static final class Value<T> {
    final Rule<T> rule;
    final T value;
    final String source;
    final boolean ofQueue;

    Value(Rule<T> rule, SettingsReader reader, String source, boolean ofQueue) {
      this.rule = rule;
      this.value = reader.get(rule.setting);
      this.source = source;
      this.ofQueue = ofQueue;
    }
  }

  private final List<Value<?>> values;

  private Rules(List<Value<?>> values) {
    this.values = values;
  }

  /**
   * Reads one of a queue's keys, which is {@code prefix} and the rule's {@code name}. If it is bad,
   * it is added to {@code problems}, and otherwise left out.
   */
  public static Rules ofKey(
      String prefix, String name, String value, List<Rule<?>> known, List<Problem> problems) {
    return read(prefix, name, value, true, known, problems);
  }

  /** Likewise for a job's tags. Those that do not start with {@link Rule#PREFIX} are not rules. */
  public static Rules ofTags(Collection<String> tags, List<Rule<?>> known, List<Problem> problems) {
    Rules rules = NONE;
    for (String tag : tags) {
      String lower = tag.trim().toLowerCase(Locale.ROOT);
      if (lower.startsWith(Rule.PREFIX)) {
        String[] parts = lower.substring(Rule.PREFIX.length()).split("\\s*=\\s*", 2);
        rules =
            rules.and(
                read(
                    Rule.PREFIX,
                    parts[0],
                    parts.length < 2 ? "" : parts[1],
                    false,
                    known,
                    problems));
      }
    }
    return rules;
  }

  private static Rules read(
      String prefix,
      String name,
      String text,
      boolean ofQueue,
      List<Rule<?>> known,
      List<Problem> problems) {
    int before = problems.size();
    SettingsReader reader =
        new SettingsReader(prefix, Collections.singletonMap(name, text), problems);
    Rule<?> rule = known.stream().filter(one -> one.name().equals(name)).findAny().orElse(null);
    if (rule == null) {
      reader.rejectUnknown(known.stream().map(one -> one.setting).collect(Collectors.toList()));
      return NONE;
    } else if (ofQueue && !rule.isForQueues) {
      reader.reject(name, "is for a job's tag only");
    } else if (!ofQueue && !rule.isForTags) {
      reader.reject(name, "is for a queue's key only");
    } else if (text.isEmpty()) {
      reader.reject(name, "needs a value: write " + prefix + name + "=<value>");
    }
    Value<?> value =
        new Value<>(rule, reader, prefix + name + (ofQueue ? "" : "=" + text), ofQueue);
    return problems.size() > before ? NONE : new Rules(Collections.singletonList(value));
  }

  /** Both sets together. Neither loosens the other. */
  public Rules and(Rules other) {
    List<Value<?>> both = new ArrayList<>(values);
    both.addAll(other.values);
    return new Rules(both);
  }

  /** The strictest value that is set, or else the default. */
  public <T> T get(Rule<T> rule) {
    List<Value<T>> set = valuesOf(rule);
    boolean byDefault =
        set.isEmpty() || (rule.defaultBindsTags && set.stream().noneMatch(one -> one.ofQueue));
    T strictest = byDefault ? rule.setting.defaultValue() : set.get(0).value;
    for (Value<T> one : set) {
      strictest = rule.stricter.apply(strictest, one.value);
    }
    return strictest;
  }

  @SuppressWarnings("unchecked") // A value has the type of its rule.
  <T> List<Value<T>> valuesOf(Rule<T> rule) {
    List<Value<T>> own = new ArrayList<>(0);
    for (Value<?> one : values) {
      if (one.rule.equals(rule)) {
        own.add((Value<T>) one);
      }
    }
    return own;
  }
}
