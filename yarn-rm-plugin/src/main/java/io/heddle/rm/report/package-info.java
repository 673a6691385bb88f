/** What the operator reads: metrics, the log, Hadoop's scheduler health, and amounts in words. */
package io.heddle.rm.report;
