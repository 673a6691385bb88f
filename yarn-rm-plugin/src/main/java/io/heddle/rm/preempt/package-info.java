/**
 * Steers Hadoop's preemption to one node for an ask that scattered kills would not help. It may
 * import {@code queues} and all that {@code queues} may.
 */
package io.heddle.rm.preempt;
