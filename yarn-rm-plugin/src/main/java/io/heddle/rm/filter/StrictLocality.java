package io.heddle.rm.filter;

import io.heddle.rm.api.Verdict;

/** Keeps an ask that does not relax on its own hosts or racks, and an update on its own node. */
final class StrictLocality implements Rule {
  private static final Verdict ELSEWHERE =
      Verdict.never("Node skipped because relax locality is not allowed");

  @Override
  public Verdict filter(Request request, Node node) {
    // An update names its container's host, where other NodeManagers may run too.
    if (request.isUpdate() && request.runsElsewhere(node)) {
      return ELSEWHERE;
    }
    boolean inWantedRack = request.namesPlaces() && request.wants(node.rack());
    boolean allowed =
        inWantedRack
            ? request.wants(node.name()) || request.relaxesTo(node.rack())
            : request.relaxesTo(Request.ANYWHERE);
    return allowed ? Verdict.ALLOW : ELSEWHERE;
  }

  @Override
  public Refuser refuser() {
    return Refuser.STRICT_LOCALITY;
  }
}
