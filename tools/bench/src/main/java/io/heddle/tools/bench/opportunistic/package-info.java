/**
 * {@code heddle bench opportunistic}: the interceptor beside stock's allocators, on both clusters.
 */
package io.heddle.tools.bench.opportunistic;
