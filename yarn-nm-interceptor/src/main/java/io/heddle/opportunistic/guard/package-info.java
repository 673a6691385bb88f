/** When a NodeManager ends borrowed containers itself, and which. Plain. */
package io.heddle.opportunistic.guard;
