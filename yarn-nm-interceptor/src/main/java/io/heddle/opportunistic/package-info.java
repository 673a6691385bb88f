/**
 * Allocates opportunistic containers on the NodeManager. This package holds the settings of both
 * halves and touches nothing of Hadoop but its {@code Configuration}.
 */
package io.heddle.opportunistic;
