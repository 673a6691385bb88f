/** Keeps asks that a rule or a feature bars from costing anyone else. */
package io.heddle.rm.feature.heldback;
