/** What several benchmarks use: readings of CPU time and heap, and of their options. */
package io.heddle.tools.bench.shared;
