/**
 * {@link io.heddle.rm.HeddleScheduler} wires the core and the features together, and forwards
 * Hadoop's calls to them. Start reading at {@code engine.PlacementPipeline}, which lists the stages
 * of one container.
 *
 * <h2>The order of locks</h2>
 *
 * <p>A thread takes locks in this order, and never one while it holds a later one:
 *
 * <ol>
 *   <li>the monitor of Hadoop's preemption policy, or of a survey of waiting asks or of hosts
 *   <li>the scheduler's write lock, {@code nodes.SchedulerLock}
 *   <li>the lock in it that the ends of containers share, and that a move or a new label takes
 *   <li>a queue's
 *   <li>an application's
 *   <li>a node's
 *   <li>the monitor of an application's account of use
 * </ol>
 *
 * <p>Everything of Heddle's needs the scheduler's lock, unless its comment says otherwise. {@code
 * SchedulerLock} asserts that, and the order, where threads enter.
 *
 * <h2>What each thread may do</h2>
 *
 * <dl>
 *   <dt>The scheduler's event thread
 *   <dd>Handles heartbeats and other events, and runs passes, under the lock. Before it takes the
 *       lock it may read the preemption policy.
 *   <dt>An ApplicationMaster's call
 *   <dd>Changes its own asks and releases its containers without the lock, and reports that to the
 *       {@code ChangeTracker}. It may then take the lock for a pass. A feature can have the whole
 *       call locked.
 *   <dt>The ResourceManager's dispatcher
 *   <dd>Asks for a master's container as such a call does, but runs no pass.
 *   <dt>An admin's call, the preemption policy, the constraint processor
 *   <dd>Refresh, move, resize or place, under the lock.
 *   <dt>The web server and {@code heddle-waiting-survey}
 *   <dd>Explain waits under the lock, 10 ms at a time. Other pages read volatile and Hadoop's own
 *       state without it.
 *   <dt>{@code heddle-host-survey}
 *   <dd>Like a call for the hosts' advice, reads containers without the lock, and then plans under
 *       it. It changes only gauges.
 *   <dt>{@code heddle-usage}
 *   <dd>Reads applications' containers without the lock, and writes the history lines.
 *   <dt>A reader of metrics
 *   <dd>Takes none of these locks: it holds one that Hadoop takes under an application's.
 * </dl>
 */
package io.heddle.rm;
