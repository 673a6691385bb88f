/** Keeps a log readable: repeated warnings are throttled, and a user's text stays on one line. */
package io.heddle.common.log;
