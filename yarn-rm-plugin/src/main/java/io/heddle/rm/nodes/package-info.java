/**
 * Hadoop's nodes as the plain packages see them: the table, its partitions and their rankings, the
 * policies and plugins that rank them, and the record of what has changed. It may import the plain
 * packages, {@code seam}, {@code report} and {@code config}.
 */
package io.heddle.rm.nodes;
