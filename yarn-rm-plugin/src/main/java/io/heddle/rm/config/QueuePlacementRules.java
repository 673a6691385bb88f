package io.heddle.rm.config;

import io.heddle.common.log.LogText;
import io.heddle.common.settings.Problem;
import io.heddle.rm.placement.AttributeTerms;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Rule;
import io.heddle.rm.placement.Rules;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/** The placement rules that queues are given. Each rule is inherited, unless a queue sets it. */
@InterfaceAudience.Private
public final class QueuePlacementRules {
  private static final String MARK = "." + Rule.PREFIX;

  /** After these words, Hadoop has the name of a label or a user. */
  private static final List<String> BEFORE_NAMES =
      Arrays.asList(".accessible-node-labels", ".user-settings");

  private final QueueTree tree;
  private final List<Rule<?>> declared;

  /** By queue path or template path, and then by rule. */
  private final Map<String, Map<String, String>> values = new TreeMap<>();

  private final Map<String, Set<String>> attributesByKey = new TreeMap<>();
  private final Map<String, AttributeTerms> nodesOfMasters = new TreeMap<>();

  /** Reads the rules, and adds what is wrong with them to {@code problems}. */
  public QueuePlacementRules(Configuration conf, Schema schema, List<Problem> problems) {
    declared = schema.rules;
    Map<String, String> all = new TreeMap<>(conf.getPropsWithPrefix(QueueTree.PREFIX));
    tree = new QueueTree(all);
    all.forEach(
        (key, value) -> {
          int mark = ("." + key).lastIndexOf(MARK);
          if (mark >= 0 && !value.trim().isEmpty()) {
            add(
                key,
                mark == 0 ? "" : key.substring(0, mark - 1),
                key.substring(mark - 1 + MARK.length()),
                value,
                problems);
          }
        });
    values.forEach(
        (path, own) ->
            own.forEach(
                (rule, value) -> {
                  String prefix = QueueTree.PREFIX + path + MARK;
                  Rules set = Rules.ofKey(prefix, rule, value, declared, problems);
                  attributesByKey.put(prefix + rule, PlacementRules.attributesOf(set));
                  AttributeTerms terms = PlacementRules.required(set, true);
                  if (!terms.isEmpty()) {
                    nodesOfMasters.put(terms.toString(), terms);
                  }
                }));
  }

  /** Each way in which some queue confines its masters. */
  public List<AttributeTerms> nodesOfMasters() {
    return new ArrayList<>(nodesOfMasters.values());
  }

  /** A queue, a label, a user or a policy may be called heddle too. */
  private void add(String key, String path, String rule, String value, List<Problem> problems) {
    boolean known = declared.stream().anyMatch(one -> one.name().equals(rule));
    if (!(path + ".").startsWith("root.")) {
      if (known) {
        problems.add(
            new Problem(
                QueueTree.PREFIX + key,
                value,
                "must have a queue's full path, from root, before " + Rule.PREFIX + rule));
      }
    } else if (known
        || !(tree.declares(path + ".heddle") || BEFORE_NAMES.stream().anyMatch(path::endsWith))) {
      values.computeIfAbsent(path, none -> new TreeMap<>()).put(rule, value);
    }
  }

  public Rules of(String queuePath) {
    Rules rules = Rules.NONE;
    for (Map.Entry<String, Map.Entry<String, String>> set : inForce(queuePath).entrySet()) {
      String name = set.getKey();
      String key = set.getValue().getKey();
      String prefix = key.substring(0, key.length() - name.length());
      rules =
          rules.and(
              Rules.ofKey(prefix, name, set.getValue().getValue(), declared, new ArrayList<>()));
    }
    return rules;
  }

  /** By the name of each rule that binds a queue: the full key that sets it, and its value. */
  public Map<String, Map.Entry<String, String>> inForce(String queuePath) {
    Map<String, Map.Entry<String, String>> inForce = new TreeMap<>();
    for (String source : tree.sourcesOf(queuePath)) {
      values
          .getOrDefault(source, Collections.emptyMap())
          .forEach(
              (rule, value) ->
                  inForce.putIfAbsent(
                      rule,
                      new SimpleImmutableEntry<>(QueueTree.PREFIX + source + MARK + rule, value)));
    }
    return inForce;
  }

  /** The values of one rule, by their full keys. */
  Map<String, String> valuesOf(String rule) {
    Map<String, String> set = new TreeMap<>();
    values.forEach(
        (path, own) -> {
          if (own.containsKey(rule)) {
            set.put(QueueTree.PREFIX + path + MARK + rule, own.get(rule));
          }
        });
    return set;
  }

  /** The node attributes that any queue's rules read. */
  public Set<String> attributes() {
    return attributesByKey.values().stream()
        .flatMap(Set::stream)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** One for each attribute of a rule that is {@code unknown} to the nodes. */
  public List<ConfigWarning> warningsOnAttributes(Predicate<String> unknown) {
    List<ConfigWarning> warnings = new ArrayList<>();
    attributesByKey.forEach(
        (key, names) ->
            names.stream()
                .filter(unknown)
                .forEach(
                    name ->
                        warnings.add(
                            new ConfigWarning(
                                key,
                                "No node has had the attribute "
                                    + name
                                    + " since this ResourceManager became active.",
                                "A term with = is met by no node, and one with != by every node.",
                                "Correct the name, or give nodes that attribute: yarn nodeattributes -list shows those in use.",
                                false))));
    return warnings;
  }

  /** The full key of each rule that is set, with the path that it is set on. */
  public Map<String, String> pathsByKey() {
    Map<String, String> paths = new TreeMap<>();
    values.forEach(
        (path, own) ->
            own.keySet().forEach(rule -> paths.put(QueueTree.PREFIX + path + MARK + rule, path)));
    return paths;
  }

  @Override
  public String toString() {
    return LogText.printable(values.toString(), 10_000);
  }
}
