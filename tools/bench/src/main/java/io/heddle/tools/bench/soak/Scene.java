package io.heddle.tools.bench.soak;

import io.heddle.tools.cluster.sim.SimCluster;

/** What all threads of a soak share. */
record Scene(
    Plan plan, SimCluster cluster, Machines machines, Operator operator, Journal journal) {}
