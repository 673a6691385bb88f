package io.heddle.rm.rules;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;

/** Caps one application's containers on each host and in each rack. Its master is exempt. */
final class ContainerCap implements NodeFilter {
  private final int perHost;
  private final int perRack;
  private final Verdict hostFull;
  private final Verdict rackFull;

  ContainerCap(int perHost, int perRack) {
    this.perHost = perHost;
    this.perRack = perRack;
    this.hostFull = Verdict.notNow("The rule max-per-host allows " + perHost + " on a host");
    this.rackFull = Verdict.notNow("The rule max-per-rack allows " + perRack + " in a rack");
  }

  @Override
  public Verdict filter(RequestView request, NodeView node) {
    if (request.isMaster()) {
      return Verdict.ALLOW;
    } else if (perRack != PlacementRules.NO_CAP && request.containersInRack(node) >= perRack) {
      return rackFull;
    }
    return perHost != PlacementRules.NO_CAP && request.containersOnHost(node) >= perHost
        ? hostFull
        : Verdict.ALLOW;
  }
}
