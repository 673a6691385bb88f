/** The benchmark of lending unused room. */
package io.heddle.tools.bench.lending;
