/**
 * The two policies that operators name, their settings, and the one adapter from Hadoop's nodes to
 * the index. It may read Hadoop's scheduler nodes and configuration, and changes neither.
 */
package io.heddle.rm.policy;
