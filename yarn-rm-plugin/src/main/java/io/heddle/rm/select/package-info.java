/**
 * Which node a request gets, or reserves, and how long it waits for a better one. Plain Java, with
 * the time passed in, that may import {@code api}, {@code filter}, {@code index} and {@code sleep}.
 */
package io.heddle.rm.select;
