/**
 * What an autoscaler should do. A {@code HostSurvey} reads the hosts without the scheduler's lock.
 * Under the lock, a {@code HostPlan} finds places for what waits, and so the hosts that are needed
 * and those to add. {@code SpareHosts} offers the rest. Nothing here changes the scheduler.
 */
package io.heddle.rm.feature.autoscale;
