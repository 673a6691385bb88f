/**
 * Gangs: the first containers of a job, which its master gets all together or not at all. {@code
 * GangTurns} decides, and {@link io.heddle.rm.feature.gang.Gangs} carries that out.
 */
package io.heddle.rm.feature.gang;
