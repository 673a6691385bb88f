/**
 * The nodes and requests of a workload as plain values, and their readers. It touches the files it
 * is given, and nothing of Hadoop.
 */
package io.heddle.workbench.workload;
