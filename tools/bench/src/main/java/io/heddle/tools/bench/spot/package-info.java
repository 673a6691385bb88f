/** The benchmark of masters on a cluster of spot nodes. */
package io.heddle.tools.bench.spot;
