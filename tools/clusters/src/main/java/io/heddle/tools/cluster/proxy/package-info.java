/**
 * A NodeManager's AMRMProxy and its queue of containers, for the simulated cluster. It may touch
 * the NodeManager's classes.
 */
package io.heddle.tools.cluster.proxy;
