/** Keeps containers without a label from using up their queue's limits in another partition. */
package io.heddle.rm.feature.sharing;
