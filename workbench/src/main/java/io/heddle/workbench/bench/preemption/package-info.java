/** The benchmark of preemption for large asks. */
package io.heddle.workbench.bench.preemption;
