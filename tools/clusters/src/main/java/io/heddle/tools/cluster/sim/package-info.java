/**
 * The simulated cluster: one real ResourceManager in this JVM, with synthetic nodes and
 * ApplicationMasters that call its services. It may touch any of the RM's classes.
 */
package io.heddle.tools.cluster.sim;
