/**
 * Tells operators why asks wait. It puts each ask to the scheduler's own checks without side
 * effects, and adds only who is ahead. It holds the scheduler's lock in short stretches.
 */
package io.heddle.rm.explain;
