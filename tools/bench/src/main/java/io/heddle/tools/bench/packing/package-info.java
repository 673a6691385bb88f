/**
 * Benchmarks of the policies: how well they pack, and the heap that they take. It may use the
 * simulated cluster, the simulator's readers and driver, and the policies' public classes.
 */
package io.heddle.tools.bench.packing;
