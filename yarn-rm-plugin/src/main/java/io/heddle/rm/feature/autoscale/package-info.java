/**
 * What an autoscaler needs to know: which hosts could go, and how many more are needed. {@code
 * Shortfall} decides the latter. It reads Hadoop's nodes and applications on threads of its own,
 * without the scheduler's lock, and changes nothing.
 */
package io.heddle.rm.feature.autoscale;
