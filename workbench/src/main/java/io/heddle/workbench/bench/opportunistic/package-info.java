/**
 * {@code heddle bench opportunistic}, and the stand-ins for an AM and for a NodeManager's proxy and
 * queue that the interceptor's tests share with it. It drives both clusters.
 */
package io.heddle.workbench.bench.opportunistic;
