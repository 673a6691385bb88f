package io.heddle.rm.index;

/** The amounts of a node that a request can be held against. */
enum Measure {
  /** What fits now. */
  ROOM,
  /** What fits now and the policy likes to give out. Negative on an overloaded node. */
  PREFERRED,
  /** What would fit if the node were empty. */
  TOTAL;

  static final int COUNT = values().length;

  /** Where this measure starts in an array that holds all of them. */
  @SuppressWarnings("EnumOrdinal") // The layout never leaves the process.
  int offset(int types) {
    return ordinal() * types;
  }
}
