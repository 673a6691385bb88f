/**
 * Which nodes an ask may use ({@link io.heddle.rm.placement.FitCheck}), which of them it gets
 * ({@link io.heddle.rm.placement.NodeSelector}), and what it waits for if it gets none ({@link
 * io.heddle.rm.placement.Wait}). Plain Java: no Hadoop type, no lock, and the time passed in.
 */
package io.heddle.rm.placement;
