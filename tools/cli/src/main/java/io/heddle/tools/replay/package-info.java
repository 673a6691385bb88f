/**
 * Runs requests at once, or a history over time, through the real scheduler on the simulated
 * cluster, and works out what that took. It touches no file.
 */
package io.heddle.tools.replay;
