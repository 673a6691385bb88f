/**
 * The node index: nodes in a policy's order, searchable by what fits. Plain Java over captured
 * numbers. It never reads a live node or a clock, takes no lock, and imports nothing of Heddle's.
 */
package io.heddle.rm.index;
