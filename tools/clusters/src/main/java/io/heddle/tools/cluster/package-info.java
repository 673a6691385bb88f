/**
 * What the local and the simulated cluster share: schemes, loopback names, ports, files and
 * waiting.
 */
package io.heddle.tools.cluster;
