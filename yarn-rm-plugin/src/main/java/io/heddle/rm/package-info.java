/**
 * {@link io.heddle.rm.HeddleScheduler} alone: it wires the packages below, and each of its
 * overrides forwards to one of them. Start reading at {@code queues.RequestPlacer}, which lists the
 * stages that a container goes through. Unless a member says otherwise, everything but {@code
 * policy} is used under the scheduler's write lock.
 */
package io.heddle.rm;
