package io.heddle.rm.filter;

import io.heddle.rm.api.Verdict;

/** Holds an ask to its placement constraints, or to the checks of its application's allocator. */
final class Constraints implements Rule {
  private static final Verdict UNMET =
      Verdict.never("Node does not match partition or placement constraints");

  @Override
  public Verdict filter(Request request, Node node) {
    return request.meetsConstraints(node) ? Verdict.ALLOW : UNMET;
  }

  @Override
  public Refuser refuser() {
    return Refuser.CONSTRAINTS;
  }
}
