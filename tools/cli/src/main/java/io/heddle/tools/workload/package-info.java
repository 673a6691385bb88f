/**
 * Nodes, requests and histories as plain values, and their readers. It touches the files it is
 * given, and nothing of Hadoop.
 */
package io.heddle.tools.workload;
