/** How a NodeManager's measurements travel in Hadoop's heartbeat. */
package io.heddle.common.hadoop;
