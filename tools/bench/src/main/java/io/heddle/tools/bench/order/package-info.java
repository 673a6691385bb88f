/** The benchmark of real jobs' times under each order of a queue. */
package io.heddle.tools.bench.order;
