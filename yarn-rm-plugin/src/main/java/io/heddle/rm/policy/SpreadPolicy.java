package io.heddle.rm.policy;

/** Names the spread ranking in the scheduler's configuration. */
public final class SpreadPolicy {}
