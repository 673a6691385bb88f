/**
 * Finds the settings that make a site's jobs wait, by replaying its history with each changed. It
 * touches no file.
 */
package io.heddle.tools.advise;
