/**
 * The local cluster: Hadoop's own ResourceManager and NodeManager programs as separate JVMs on
 * loopback. XML files are the only wiring; this package touches only Hadoop's client API.
 */
package io.heddle.tools.cluster.local;
