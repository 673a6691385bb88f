/**
 * Gangs: the first containers of a job, which its master gets all together or not at all. It may
 * import {@code queues} and all that {@code queues} may.
 */
package io.heddle.rm.gang;
