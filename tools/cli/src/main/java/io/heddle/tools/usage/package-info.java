/** {@code heddle usage}: sums the scheduler's history lines. It reads logs, and writes reports. */
package io.heddle.tools.usage;
