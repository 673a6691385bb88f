/**
 * Measures the allocator beside Alluxio's method. Masters here use Hadoop's real clients, over RPC,
 * against the simulated cluster; the allocator's tests share them.
 */
package io.heddle.workbench.bench.allocator;
