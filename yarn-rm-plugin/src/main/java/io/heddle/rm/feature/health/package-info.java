/**
 * Keeps containers off nodes that report healthy and yet fail them. Such a node stays the emptiest,
 * so any policy would feed it. {@code FailureHistory} decides.
 */
package io.heddle.rm.feature.health;
