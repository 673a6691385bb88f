/**
 * Runs a workload through the real scheduler on the simulated cluster, and records where each
 * request went. It touches no file.
 */
package io.heddle.workbench.replay;
