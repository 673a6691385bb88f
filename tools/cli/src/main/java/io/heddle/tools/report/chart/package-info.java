/**
 * Draws charts as SVG text that stands alone or inside a page, with no script, font or other file
 * to fetch. It does no I/O and knows nothing of Hadoop.
 */
package io.heddle.tools.report.chart;
