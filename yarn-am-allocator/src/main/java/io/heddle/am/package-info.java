/**
 * Gets an ApplicationMaster its containers under host and rack caps, and keeps them alive.
 *
 * <p>Start with {@link io.heddle.am.Allocator}. {@link io.heddle.am.ContainerAllocator} is a
 * blocking front with the signatures of Alluxio's class of that name.
 *
 * <p>The public types of this package are the whole API. Its other classes own the threads, the
 * lock and the remote calls, and leave every decision to the packages under {@code internal}, which
 * may change in any release. Nothing here touches a Hadoop server class.
 */
package io.heddle.am;
