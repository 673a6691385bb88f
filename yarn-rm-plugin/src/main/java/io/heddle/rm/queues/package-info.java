/**
 * The queues' limits and order, and the way from the root queue to the application whose turn it
 * is. That way gives the turns that Hadoop's own would, but keeps the queues' order from one
 * container to the next, and passes over whoever is asleep.
 */
package io.heddle.rm.queues;
