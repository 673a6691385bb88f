/**
 * Random stories, played on stock and on Heddle in simulated time, and the checks that judge them.
 * {@link io.heddle.tools.bench.stories.Trial} says in what order.
 */
package io.heddle.tools.bench.stories;
