/**
 * One configuration, read into immutable values that build and run nothing. {@code heddle check}
 * calls this too.
 */
package io.heddle.rm.config;
