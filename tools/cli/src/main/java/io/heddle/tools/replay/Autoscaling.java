package io.heddle.tools.replay;

import java.time.Duration;

/**
 * The terms on which hosts come and go. They are the same for every scheme.
 *
 * @param bootTime from a host's order to its first container
 * @param idleTimeout how long a host is kept without a container
 * @param leastHosts how many are there from the start, and stay
 */
public record Autoscaling(Duration bootTime, Duration idleTimeout, int leastHosts) {}
