/**
 * One container's way through Hadoop's queues, from its request to its commit. {@link
 * io.heddle.rm.queues.RequestPlacer} lists the stages. It may import {@code nodes} and all that
 * {@code nodes} may.
 */
package io.heddle.rm.queues;
