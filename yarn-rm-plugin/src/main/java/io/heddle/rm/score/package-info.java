/** The policies' formulas, one to a file. Plain Java that may import {@code index}. */
package io.heddle.rm.score;
