/** Node lookup policies and a sorting manager for the Capacity Scheduler. */
package io.heddle.rm;
