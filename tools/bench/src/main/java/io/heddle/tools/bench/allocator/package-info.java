/**
 * Measures the allocator beside Alluxio's method, with Hadoop's real clients over RPC against the
 * simulated cluster.
 */
package io.heddle.tools.bench.allocator;
