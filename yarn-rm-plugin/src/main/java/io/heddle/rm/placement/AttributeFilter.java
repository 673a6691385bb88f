package io.heddle.rm.placement;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import java.util.Collections;
import java.util.Set;

/** Requires or prefers nodes by their attributes, either for the master or for all the rest. */
final class AttributeFilter implements NodeFilter {
  private final AttributeTerms terms;
  private final boolean forMaster;
  private final Set<String> declared;
  private final Verdict unmet;
  private final Verdict unknown;

  AttributeFilter(Rules.Value<AttributeTerms> set, boolean required, boolean forMaster) {
    String reason = "The rule " + set.rule.name() + " wants a node with " + set.value;
    this.terms = set.value;
    this.forMaster = forMaster;
    // The index groups nodes by the attributes that queues' rules read. A tag cannot regroup them.
    this.declared = set.ofQueue ? terms.names() : Collections.emptySet();
    this.unmet = required ? Verdict.never(reason) : Verdict.avoid(reason);
    this.unknown =
        required
            ? Verdict.notNow(reason + ", and a new node's attributes may be on their way")
            : unmet;
  }

  @Override
  public Set<String> attributes() {
    return declared;
  }

  boolean binds(RequestView request) {
    return request.isMaster() == forMaster;
  }

  @Override
  public Verdict filter(RequestView request, NodeView node) {
    AttributeTerms.Match match = binds(request) ? terms.match(node) : AttributeTerms.Match.MET;
    return match == AttributeTerms.Match.MET
        ? Verdict.ALLOW
        : match == AttributeTerms.Match.UNMET ? unmet : unknown;
  }
}
