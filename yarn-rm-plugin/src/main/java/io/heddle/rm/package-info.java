/**
 * {@link io.heddle.rm.HeddleScheduler} and what it is made of: scheduling passes, the node lookup,
 * reservations and the sorting manager. This is the only package that touches the Capacity
 * Scheduler's queues, applications and lock. Unless a member says otherwise, it is used under the
 * scheduler's write lock. How nodes are ranked is left to {@code io.heddle.rm.policy}.
 */
package io.heddle.rm;
