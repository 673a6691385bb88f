/**
 * The ramp: beyond its guarantee, a queue or a user grows at a bounded rate. {@code Ramp} decides.
 */
package io.heddle.rm.feature.ramp;
