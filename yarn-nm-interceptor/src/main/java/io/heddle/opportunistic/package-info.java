/** Allocates opportunistic containers on the NodeManager. */
package io.heddle.opportunistic;
