/**
 * The settings of both halves. Plain Java over text. The build adds the classes of {@code
 * common/}'s settings package.
 */
package io.heddle.opportunistic.settings;
