/**
 * Lends the room that containers leave unused, and takes it back. It adapts {@code usage} to
 * Hadoop, and may use {@code queues} and all below it.
 */
package io.heddle.rm.lending;
