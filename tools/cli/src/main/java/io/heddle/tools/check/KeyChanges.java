package io.heddle.tools.check;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.StringUtils;

/** Collects changes to a configuration. What it reads includes the changes so far. */
final class KeyChanges {
  private final Keys before;
  private final Configuration conf;
  private final Map<String, Optional<String>> changes = new LinkedHashMap<>();

  KeyChanges(Keys before) {
    this.before = before;
    this.conf = new Configuration(before.conf());
  }

  /** Returns each changed key with its new value, or with none if it is to go. */
  Map<String, Optional<String>> changes() {
    return changes;
  }

  Configuration conf() {
    return conf;
  }

  String get(String key) {
    return conf.getTrimmed(key, "");
  }

  List<String> list(String key) {
    return List.of(conf.getTrimmedStrings(key));
  }

  void set(String key, String value) {
    if (!value.equals(conf.get(key))) {
      conf.set(key, value);
      changes.put(key, Optional.of(value));
    }
  }

  void remove(String key) {
    conf.unset(key);
    if (before.isSet(key)) {
      changes.put(key, Optional.empty());
    } else {
      changes.remove(key);
    }
  }

  /** Removes those of the files' keys that match. */
  void removeAll(Predicate<String> matches) {
    before.inForce().keySet().stream().filter(matches).toList().forEach(this::remove);
  }

  void switchOn(String key) {
    if (!conf.getBoolean(key, false)) {
      set(key, "true");
    }
  }

  /** For a switch that is off by default. */
  void switchOff(String key) {
    if (conf.getBoolean(key, false)) {
      remove(key);
    }
  }

  void prepend(String key, String item) {
    add(key, item, 0);
  }

  void append(String key, String item) {
    add(key, item, written(key).size());
  }

  /** Says whether the item was in the list. A list that is left empty is removed. */
  boolean removeFromList(String key, String item) {
    if (!list(key).contains(item)) {
      return false;
    }
    // An item that a variable brings can only be taken out of the expanded list.
    List<String> items = written(key).contains(item) ? written(key) : new ArrayList<>(list(key));
    items.removeIf(item::equals);
    if (items.isEmpty()) {
      remove(key);
    } else {
      set(key, String.join(",", items));
    }
    return true;
  }

  private void add(String key, String item, int index) {
    if (!list(key).contains(item)) {
      List<String> items = written(key);
      items.add(index, item);
      set(key, String.join(",", items));
    }
  }

  /** Returns a list's items with their variables as they are written. */
  private List<String> written(String key) {
    return new ArrayList<>(StringUtils.getTrimmedStringCollection(conf.getRaw(key)));
  }
}
