/**
 * Gets an ApplicationMaster its containers under host and rack caps, and keeps them alive.
 *
 * <p>Start with {@link io.heddle.am.Allocator}. {@link io.heddle.am.ContainerAllocator} is a
 * blocking front with the signatures of Alluxio's class of that name.
 *
 * <p>The public types are the whole API. Behind them, {@code Machine} and what it calls decide:
 * they have no threads and no I/O, take the time from an injected clock, and know only YARN's plain
 * records. {@code Driver}, {@code ClientLink}, {@code ClusterReader}, {@code YarnNodeSource} and
 * {@code GrantReader} connect them to Hadoop's clients. Nothing here touches a Hadoop server class.
 */
package io.heddle.am;
