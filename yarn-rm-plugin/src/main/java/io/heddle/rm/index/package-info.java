/**
 * The node index: nodes in a policy's order, searchable by what fits. Plain Java over captured
 * numbers. It never reads a live node or a clock, takes no lock, and touches nothing of Hadoop's
 * but the audience annotation.
 */
package io.heddle.rm.index;
