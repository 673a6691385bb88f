/**
 * One configuration, read into immutable values that build and run nothing. {@code heddle check}
 * calls this too. It may import {@code settings}, {@code score} and {@code seam}.
 */
package io.heddle.rm.config;
