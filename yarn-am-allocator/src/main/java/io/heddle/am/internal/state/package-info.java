/**
 * The state machine: groups, their rounds, and why they wait. Events go in and effects come out. It
 * uses {@code plan}, {@code model} and GroupStatus's two enums. It has no threads, locks or I/O,
 * and its clock is injected.
 */
package io.heddle.am.internal.state;
