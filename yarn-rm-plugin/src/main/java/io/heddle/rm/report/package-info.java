/** Metrics, Hadoop's scheduler health and the log. It may import {@code log}. */
package io.heddle.rm.report;
