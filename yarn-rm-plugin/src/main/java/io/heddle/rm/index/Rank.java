package io.heddle.rm.index;

/** A place in the order. It holds captured values, so it cannot change behind the tree's back. */
class Rank {
  boolean overloaded;
  double pluginScore;
  double group;
  double subgroup;
  double score;
  double opportunisticShare;
  double tieBreak;

  /** Unique to a node, and in order of arrival. */
  long serial;

  /** Compares by what outweighs the policy: the load guard, and then the plugins' scores. */
  final int compareStanding(Rank other) {
    if (overloaded != other.overloaded) {
      return overloaded ? 1 : -1;
    }
    return pluginScore == other.pluginScore ? 0 : pluginScore < other.pluginScore ? -1 : 1;
  }

  /** The order for one request, in which preferred room comes before the rest of the policy. */
  final int compareOffer(boolean preferred, Rank other, boolean otherPreferred) {
    return preferred == otherPreferred || compareStanding(other) != 0
        ? compareRank(other)
        : Boolean.compare(otherPreferred, preferred);
  }

  final int compareRank(Rank other) {
    int standing = compareStanding(other);
    if (standing != 0) {
      return standing;
    }
    if (group != other.group) {
      return group < other.group ? -1 : 1;
    }
    if (subgroup != other.subgroup) {
      return subgroup < other.subgroup ? -1 : 1;
    }
    if (score != other.score) {
      return score < other.score ? -1 : 1;
    }
    if (opportunisticShare != other.opportunisticShare) {
      return opportunisticShare < other.opportunisticShare ? -1 : 1;
    }
    if (tieBreak != other.tieBreak) {
      return tieBreak < other.tieBreak ? -1 : 1;
    }
    return Long.compare(serial, other.serial);
  }

  /** Whether the policy thinks as much of one as of the other. */
  final boolean scoresAs(Rank other) {
    return group == other.group && subgroup == other.subgroup && score == other.score;
  }

  final void copyRank(Rank other) {
    overloaded = other.overloaded;
    pluginScore = other.pluginScore;
    group = other.group;
    subgroup = other.subgroup;
    score = other.score;
    opportunisticShare = other.opportunisticShare;
    tieBreak = other.tieBreak;
    serial = other.serial;
  }
}
