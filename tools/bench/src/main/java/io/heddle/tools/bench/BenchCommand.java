package io.heddle.tools.bench;

import io.heddle.tools.ExtraCommand;
import io.heddle.tools.bench.allocator.AllocatorBench;
import io.heddle.tools.bench.busy.BusyBench;
import io.heddle.tools.bench.faults.FaultsBench;
import io.heddle.tools.bench.latency.LatencyBench;
import io.heddle.tools.bench.lending.LendingBench;
import io.heddle.tools.bench.opportunistic.OpportunisticBench;
import io.heddle.tools.bench.order.OrderBench;
import io.heddle.tools.bench.packing.HeapBench;
import io.heddle.tools.bench.packing.PackingBench;
import io.heddle.tools.bench.preemption.PreemptionBench;
import io.heddle.tools.bench.scheduler.SchedulerBench;
import io.heddle.tools.bench.soak.SoakBench;
import io.heddle.tools.bench.spot.SpotBench;
import io.heddle.tools.bench.stories.StoriesBench;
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
      OrderBench.class,
      SpotBench.class,
      LendingBench.class,
      LatencyBench.class,
      OpportunisticBench.class,
      StoriesBench.class,
      SoakBench.class,
    })
public final class BenchCommand implements ExtraCommand {}
