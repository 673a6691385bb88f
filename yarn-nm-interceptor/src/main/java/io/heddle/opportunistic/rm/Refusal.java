package io.heddle.opportunistic.rm;

/** Why the processor did not record a container. */
enum Refusal {
  NOT_GENUINE("RefusedNotGenuine", "the token is forged, stale, another attempt's or used"),
  OUTDATED("RefusedOutdated", "the node, the queue's rules or the attempt had changed"),
  BLACKLISTED("RefusedBlacklisted", "the attempt has blacklisted the node or its rack"),
  NO_ROOM("RefusedNoRoom", "the room had been taken"),
  OVER_CAP("RefusedOverCap", "the application or its user is at the cap");

  final String metric;
  final String meaning;

  Refusal(String metric, String meaning) {
    this.metric = metric;
    this.meaning = meaning;
  }
}
