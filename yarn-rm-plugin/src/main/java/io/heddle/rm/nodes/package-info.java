/**
 * Hadoop's nodes as placement sees them: the table, its pools and their indexes, the policies and
 * plugins that rank them, and the record of what has changed.
 */
package io.heddle.rm.nodes;
