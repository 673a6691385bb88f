package io.heddle.opportunistic.placement;

/** How well a node suits a request, best first. */
enum Locality {
  HOST,
  RACK,
  ANYWHERE,
  EXCLUDED
}
