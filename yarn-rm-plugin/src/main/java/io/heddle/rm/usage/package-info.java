/**
 * What a node can lend and must take back, from its measured use. Plain: it may use only the
 * settings' types.
 */
package io.heddle.rm.usage;
