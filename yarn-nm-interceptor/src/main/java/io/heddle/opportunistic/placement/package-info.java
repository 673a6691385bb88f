/**
 * The deciding code: which asks wait, which nodes are known, and which node gets a container. Plain
 * Java over the model's values, with time and chance injected.
 */
package io.heddle.opportunistic.placement;
