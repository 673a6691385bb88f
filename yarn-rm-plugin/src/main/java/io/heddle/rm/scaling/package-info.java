/**
 * What an autoscaler needs to know. It reads Hadoop's nodes and applications on threads of its own,
 * without the scheduler's lock, and changes nothing.
 */
package io.heddle.rm.scaling;
