package io.heddle.rm.filter;

import io.heddle.rm.api.Verdict;

/** Keeps the room that preemption is making on a node for the ask that it is made for. */
final class KeptNode implements Rule {
  private static final Verdict KEPT =
      Verdict.notNow("Preemption is clearing the node for another ask");

  @Override
  public Verdict filter(Request request, Node node) {
    return node.isKept() && !request.isKeptFor(node) ? KEPT : Verdict.ALLOW;
  }

  @Override
  public Refuser refuser() {
    return Refuser.KEPT_NODE;
  }
}
