package io.heddle.rm.rules;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.HashSet;
import java.util.Set;

/** Requires or prefers nodes by their attributes: one way for the master, another for the rest. */
final class AttributeRule implements NodeFilter {
  private final Side workers;
  private final Side master;
  private final Set<String> declared = new HashSet<>();

  /**
   * Creates the rule.
   *
   * @param ofQueue whether nodes are kept together by these attributes. No job can bring that
   *     about.
   */
  AttributeRule(
      boolean required, AttributeTerms forWorkers, AttributeTerms forMaster, boolean ofQueue) {
    String rule = required ? "nodes.require" : "nodes.prefer";
    workers = new Side(required, rule, forWorkers);
    master = new Side(required, "am." + rule, forMaster);
    if (ofQueue) {
      declared.addAll(forWorkers.and(forMaster).names());
    }
  }

  @Override
  public Set<String> attributes() {
    return declared;
  }

  @Override
  public Verdict filter(RequestView request, NodeView node) {
    Side side = request.isMaster() ? master : workers;
    AttributeTerms.Match match = side.terms.match(node);
    return match == AttributeTerms.Match.MET
        ? Verdict.ALLOW
        : match == AttributeTerms.Match.UNMET ? side.unmet : side.unknown;
  }

  private static final class Side {
    final AttributeTerms terms;
    final Verdict unmet;
    final Verdict unknown;

    Side(boolean required, String rule, AttributeTerms terms) {
      String reason = "The rule " + rule + " wants a node with " + terms;
      this.terms = terms;
      this.unmet = required ? Verdict.never(reason) : Verdict.avoid(reason);
      this.unknown =
          required
              ? Verdict.notNow(reason + ", and a new node's attributes may be on their way")
              : unmet;
    }
  }
}
