/**
 * What a request, an application or a queue that got nothing is waiting for, and whether it has
 * come. Plain Java, with the time passed in, that imports nothing of Heddle's.
 */
package io.heddle.rm.sleep;
