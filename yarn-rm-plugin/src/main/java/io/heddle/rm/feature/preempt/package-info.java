/**
 * Steers Hadoop's preemption: it clears one node for an ask that scattered kills would not help,
 * and voids orders that would help nobody. {@code PreemptionBudget} and {@code VictimChoice}
 * decide.
 */
package io.heddle.rm.feature.preempt;
