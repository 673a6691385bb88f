package io.heddle.rm.placement;

import io.heddle.common.settings.Setting;
import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;

/** The rules about nodes, and the filters that enforce them. */
@InterfaceAudience.Private
public final class PlacementRules {
  public static final int NO_CAP = Integer.MAX_VALUE;
  public static final Rule<Integer> MAX_PER_HOST = cap("max-per-host", "on a host");
  public static final Rule<Integer> MAX_PER_RACK = cap("max-per-rack", "in a rack");
  private static final Rule<AttributeTerms> REQUIRE =
      terms("nodes.require", "The only nodes for containers.");
  private static final Rule<AttributeTerms> PREFER =
      terms("nodes.prefer", "The first nodes for containers.");
  private static final Rule<AttributeTerms> AM_REQUIRE =
      terms("am.nodes.require", "The only nodes for the AM.");
  private static final Rule<AttributeTerms> AM_PREFER =
      terms("am.nodes.prefer", "The first nodes for the AM.");

  public static final List<Rule<?>> ALL =
      Collections.unmodifiableList(
          Arrays.asList(MAX_PER_HOST, MAX_PER_RACK, REQUIRE, PREFER, AM_REQUIRE, AM_PREFER));

  /** Whether the application has fewer containers than a cap in a node's host, or in its rack. */
  private interface CapTest {
    boolean test(RequestView request, NodeView node, int cap);
  }

  private PlacementRules() {}

  /** One filter for each value that is set, so that a refusal can name its key or tag. */
  public static List<Filter> filtersOf(Rules rules) {
    List<Filter> filters = new ArrayList<>();
    for (Rule<AttributeTerms> rule : Arrays.asList(REQUIRE, AM_REQUIRE, PREFER, AM_PREFER)) {
      boolean required = rule.equals(REQUIRE) || rule.equals(AM_REQUIRE);
      boolean forMaster = rule.equals(AM_REQUIRE) || rule.equals(AM_PREFER);
      for (Rules.Value<AttributeTerms> set : rules.valuesOf(rule)) {
        Filter.Role role =
            required ? Filter.Role.DEMAND : set.ofQueue ? Filter.Role.PREFERENCE : Filter.Role.WISH;
        if (!set.value.isEmpty()) {
          filters.add(new Filter(new AttributeFilter(set, required, forMaster), role, set.source));
        }
      }
    }
    addCaps(rules.valuesOf(MAX_PER_RACK), " in a rack", PlacementRules::isRackBelow, filters);
    addCaps(
        rules.valuesOf(MAX_PER_HOST),
        " on a host",
        (request, node, cap) -> request.containersOnHost(node) < cap,
        filters);
    return filters;
  }

  /** What the rules require of the nodes of a master, or of the other containers. */
  public static AttributeTerms required(Rules rules, boolean forMaster) {
    return rules.get(forMaster ? AM_REQUIRE : REQUIRE);
  }

  /** Whether a node's attributes are known not to suit containers other than the master. */
  public static boolean ruleOut(Rules rules, NodeView node) {
    return required(rules, false).match(node) == AttributeTerms.Match.UNMET;
  }

  /** The node attributes that a queue's or a job's rules read. */
  public static Set<String> attributesOf(Rules rules) {
    return Stream.of(REQUIRE, AM_REQUIRE, PREFER, AM_PREFER)
        .flatMap(rule -> rules.valuesOf(rule).stream())
        .flatMap(set -> set.value.names().stream())
        .collect(Collectors.toSet());
  }

  /** Only the lowest cap needs a filter. An application's master is exempt. */
  private static void addCaps(
      List<Rules.Value<Integer>> caps, String where, CapTest isBelow, List<Filter> to) {
    Rules.Value<Integer> lowest =
        caps.stream().min(Comparator.comparing(set -> set.value)).orElse(null);
    if (lowest != null && lowest.value != NO_CAP) {
      int cap = lowest.value;
      Verdict full = Verdict.notNow("The rule " + lowest.rule.name() + " allows " + cap + where);
      NodeFilter test =
          (request, node) ->
              request.isMaster() || isBelow.test(request, node, cap) ? Verdict.ALLOW : full;
      to.add(new Filter(test, Filter.Role.DEMAND, lowest.source));
    }
  }

  private static boolean isRackBelow(RequestView request, NodeView node, int cap) {
    return (request instanceof Request && ((Request) request).mostInRack(node) < cap)
        || request.containersInRack(node) < cap;
  }

  private static Rule<Integer> cap(String name, String where) {
    return Rule.of(
        Setting.of(
            name,
            "none",
            "none, or a whole number from 1",
            "The most containers that one application has " + where + ".",
            text -> {
              int cap = text.equalsIgnoreCase("none") ? NO_CAP : Integer.parseInt(text);
              Setting.require(cap >= 1);
              return cap;
            }),
        Math::min);
  }

  private static Rule<AttributeTerms> terms(String name, String description) {
    return Rule.of(
        Setting.of(name, "none", AttributeTerms.ALLOWED, description, AttributeTerms::parse),
        AttributeTerms::and);
  }
}
