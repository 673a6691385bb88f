package io.heddle.tools.workload;

/**
 * A request for one container.
 *
 * @param name a label, which any number of requests may share
 */
public record Request(String name, Size size) {}
