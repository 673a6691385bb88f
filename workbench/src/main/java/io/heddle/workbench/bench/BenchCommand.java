package io.heddle.workbench.bench;

import io.heddle.workbench.bench.allocator.AllocatorBench;
import io.heddle.workbench.bench.busy.BusyBench;
import io.heddle.workbench.bench.faults.FaultsBench;
import io.heddle.workbench.bench.latency.LatencyBench;
import io.heddle.workbench.bench.lending.LendingBench;
import io.heddle.workbench.bench.opportunistic.OpportunisticBench;
import io.heddle.workbench.bench.packing.HeapBench;
import io.heddle.workbench.bench.packing.PackingBench;
import io.heddle.workbench.bench.preemption.PreemptionBench;
import io.heddle.workbench.bench.scheduler.SchedulerBench;
import io.heddle.workbench.bench.spot.SpotBench;
import picocli.CommandLine.Command;

/** Groups the benchmarks. */
@Command(
    name = "bench",
    description = "Measures Heddle beside stock YARN, side by side in one run.",
    subcommands = {
      AllocatorBench.class,
      FaultsBench.class,
      PackingBench.class,
      HeapBench.class,
      // One line per benchmark.
      SchedulerBench.class,
      BusyBench.class,
      PreemptionBench.class,
      SpotBench.class,
      LendingBench.class,
      LatencyBench.class,
      OpportunisticBench.class,
    })
public final class BenchCommand {}
