package io.heddle.rm.placement;

import io.heddle.common.settings.Setting;
import io.heddle.rm.api.NodeView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** What a rule wants of a node's attributes, such as {@code lifecycle!=spot&zone=a}. */
@InterfaceAudience.Private
public final class AttributeTerms {
  static final AttributeTerms NONE = new AttributeTerms(Collections.emptyList());
  static final String ALLOWED = "none, or terms such as lifecycle=spot and zone!=b, joined by &";

  private static final Pattern TERM =
      Pattern.compile("\\s*((?:[rn]m\\.yarn\\.io/)?[\\w.-]+)\\s*(!?)=\\s*([\\w.-]+)\\s*");

  /** How a node stands. */
  enum Match {
    MET,
    /** An attribute that it must not have may still be on its way. */
    UNKNOWN,
    UNMET
  }

  private final List<Term> terms;

  private AttributeTerms(List<Term> terms) {
    this.terms = terms;
  }

  /** Throws {@link IllegalArgumentException} for what is not {@link #ALLOWED}. */
  static AttributeTerms parse(String text) {
    if (text.equalsIgnoreCase("none")) {
      return NONE;
    }
    List<Term> terms = new ArrayList<>();
    for (String part : text.toLowerCase(Locale.ROOT).split("&", -1)) {
      Matcher term = TERM.matcher(part);
      Setting.require(term.matches());
      terms.add(new Term(term.group(1), !term.group(2).isEmpty(), term.group(3)));
    }
    return new AttributeTerms(terms);
  }

  AttributeTerms and(AttributeTerms other) {
    List<Term> both = new ArrayList<>(terms);
    both.addAll(other.terms);
    return new AttributeTerms(both);
  }

  public boolean isEmpty() {
    return terms.isEmpty();
  }

  Set<String> names() {
    return terms.stream().map(term -> term.name).collect(Collectors.toSet());
  }

  /** Whether a node meets the terms, or will unless an attribute is still on its way. */
  public boolean mayBeMetBy(NodeView node) {
    return match(node) != Match.UNMET;
  }

  /** A node's attributes, changed as little as it takes to meet the terms. */
  public Map<String, String> imposedOn(Map<String, String> attributes) {
    Map<String, String> changed = new HashMap<>(attributes);
    for (Term term : terms) {
      changed
          .entrySet()
          .removeIf(
              one ->
                  bare(one.getKey()).equalsIgnoreCase(bare(term.name))
                      && term.value.equalsIgnoreCase(one.getValue()) == term.negated);
      if (!term.negated
          && changed.keySet().stream()
              .noneMatch(name -> bare(name).equalsIgnoreCase(bare(term.name)))) {
        changed.put(term.name, term.value);
      }
    }
    return changed;
  }

  private static String bare(String name) {
    return name.substring(name.indexOf('/') + 1);
  }

  Match match(NodeView node) {
    Match match = Match.MET;
    for (Term term : terms) {
      String value = node.attribute(term.name);
      if (term.value.equalsIgnoreCase(value) == term.negated) {
        return Match.UNMET;
      } else if (value == null && node.isNew()) {
        match = Match.UNKNOWN;
      }
    }
    return match;
  }

  @Override
  public String toString() {
    return terms.stream()
        .map(term -> term.name + (term.negated ? "!=" : "=") + term.value)
        .collect(Collectors.joining("&"));
  }

  private static final class Term {
    final String name;
    final boolean negated;
    final String value;

    Term(String name, boolean negated, String value) {
      this.name = name;
      this.negated = negated;
      this.value = value;
    }
  }
}
