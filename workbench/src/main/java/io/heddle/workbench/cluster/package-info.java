/** What the local and the simulated cluster share: loopback names, ports, files and waiting. */
package io.heddle.workbench.cluster;
