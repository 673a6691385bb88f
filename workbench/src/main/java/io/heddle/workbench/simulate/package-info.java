/**
 * Runs a list of requests through the real scheduler on the simulated cluster, and records where
 * each went. It touches the simulated cluster and no file.
 */
package io.heddle.workbench.simulate;
