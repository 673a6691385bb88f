/**
 * What the author of a placement rule sees: implement {@link io.heddle.rm.api.NodeFilter}, {@link
 * io.heddle.rm.api.NodeScorer} or both. Plain Java that imports nothing else of Heddle's.
 */
package io.heddle.rm.api;
