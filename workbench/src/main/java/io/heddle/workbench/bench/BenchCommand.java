package io.heddle.workbench.bench;

import io.heddle.workbench.bench.faults.FaultsBench;
import picocli.CommandLine.Command;

/** Groups the benchmarks. */
@Command(
    name = "bench",
    description = "Measures Heddle beside stock YARN, side by side in one run.",
    subcommands = {
      FaultsBench.class,
    })
public final class BenchCommand {}
