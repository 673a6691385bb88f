/**
 * The NodeManager's half: the interceptor, which reaches the NodeManager through {@code
 * NodeManagerAccess}, and the listener, with one class for each fault of Hadoop's that it cures.
 * Placement is decided in the placement package.
 */
package io.heddle.opportunistic.nm;
