/** The benchmark of preemption for large asks. */
package io.heddle.tools.bench.preemption;
