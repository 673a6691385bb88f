/** What several benchmarks use: the clock of CPU time, and the reading of their options. */
package io.heddle.workbench.bench.shared;
