package io.heddle.rm.policy;

/** Names the pack ranking in the scheduler's configuration. */
public final class PackPolicy {}
