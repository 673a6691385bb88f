/** The benchmark of lending unused room. */
package io.heddle.workbench.bench.lending;
