/**
 * What both halves need of Hadoop: its records, their protobuf form, token signatures, metrics and
 * logs. Nothing here touches a NodeManager's or a ResourceManager's own classes.
 */
package io.heddle.opportunistic.hadoop;
