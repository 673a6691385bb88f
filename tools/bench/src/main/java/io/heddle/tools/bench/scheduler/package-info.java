/** {@code heddle bench scheduler}: the cost of scheduling, measured on the simulated cluster. */
package io.heddle.tools.bench.scheduler;
