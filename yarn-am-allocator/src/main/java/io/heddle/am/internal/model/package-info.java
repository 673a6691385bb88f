/**
 * Plain values: the cluster, hosts, grants, request ids and a group's rules. They know YARN's
 * records and no other package of Heddle's.
 */
package io.heddle.am.internal.model;
