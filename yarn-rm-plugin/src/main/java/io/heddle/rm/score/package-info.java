/**
 * The policies' formulas: pure functions from a node's captured amounts to a score. They may touch
 * the index's value types, and nothing of Hadoop's but the audience annotation.
 */
package io.heddle.rm.score;
