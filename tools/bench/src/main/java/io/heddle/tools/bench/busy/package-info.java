/**
 * {@code heddle bench busy}: the cost of scheduling on a simulated cluster with many queues, many
 * applications and a standing backlog.
 */
package io.heddle.tools.bench.busy;
