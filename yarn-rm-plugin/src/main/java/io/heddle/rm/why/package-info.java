/**
 * Works out why asks wait, from the scheduler's present state. It changes nothing but diagnostics
 * and gauges, and holds the scheduler's lock only in short stretches.
 */
package io.heddle.rm.why;
