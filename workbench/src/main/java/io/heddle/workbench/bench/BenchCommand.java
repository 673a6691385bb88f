package io.heddle.workbench.bench;

import picocli.CommandLine.Command;

/** Groups the benchmarks. */
@Command(
    name = "bench",
    description = "Measures Heddle beside stock YARN, side by side in one run.",
    subcommands = {
      // One line per benchmark.
    })
public final class BenchCommand {}
