/**
 * The {@code heddle check} command. It reads a configuration folder and the local files that it
 * includes, and calls the plugins' own settings code. It starts no daemon, runs no class that the
 * files name and opens no network connection.
 */
package io.heddle.tools.check;
