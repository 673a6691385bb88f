/**
 * The ResourceManager's half. It reads the scheduler's nodes, applications and queues, and changes
 * them in one place, {@code Recorder}. It never takes the scheduler's write lock, and has no
 * threads.
 */
package io.heddle.opportunistic.rm;
