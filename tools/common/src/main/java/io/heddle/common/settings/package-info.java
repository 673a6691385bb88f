/**
 * Declares settings, reads their values and reports what is wrong with them. Plain Java over maps
 * of text: it touches nothing of Hadoop's but the audience annotation.
 */
package io.heddle.common.settings;
