/**
 * What is remembered of a job: the values, the lines that the logger {@code io.heddle.rm.history}
 * gets, their sum over failovers, and advice on sizes. Plain, and shared with the commands that
 * read those lines. Times are epoch milliseconds.
 */
package io.heddle.rm.history;
