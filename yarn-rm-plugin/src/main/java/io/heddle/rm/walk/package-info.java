/**
 * The way from the root queue to the application whose turn it is. It gives the turns that Hadoop's
 * own walk would, but keeps the queues' order from one container to the next, and passes over
 * whoever is asleep. It may import {@code nodes} and all that {@code nodes} may.
 */
package io.heddle.rm.walk;
