/**
 * When to place: passes, their timer and their threads, and the life of reservations. It may import
 * {@code queues} and all that {@code queues} may.
 */
package io.heddle.rm.loop;
