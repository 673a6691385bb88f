/**
 * One container's way through Hadoop's queues, from its request to its commit. {@link
 * io.heddle.rm.queues.RequestPlacer} lists the stages. It may import {@code walk} and all that
 * {@code walk} may.
 */
package io.heddle.rm.queues;
