/**
 * The NodeManager's half. Only {@code NodeManagerAccess} touches the NodeManager's internals; the
 * decisions are made in the placement package.
 */
package io.heddle.opportunistic.nm;
