package io.heddle.rm.filter;

import io.heddle.rm.api.Verdict;

/** Keeps an application off the hosts and racks that it has blacklisted. */
final class Blacklist implements Rule {
  private static final Verdict LISTED = Verdict.never("Node is blacklisted");

  @Override
  public Verdict filter(Request request, Node node) {
    return request.hasBlacklisted(node.name(), node.rack()) ? LISTED : Verdict.ALLOW;
  }

  @Override
  public Refuser refuser() {
    return Refuser.BLACKLIST;
  }
}
