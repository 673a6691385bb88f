/**
 * Caps, and the way from a snapshot of one group and the cluster to one ask. It uses only {@code
 * model}, and has no threads, I/O or clock.
 */
package io.heddle.am.internal.plan;
