/** Measures containers from Linux's {@code /proc} and the local directories, and keeps the sums. */
package io.heddle.opportunistic.usage;
