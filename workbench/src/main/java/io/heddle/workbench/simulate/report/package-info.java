/**
 * Turns the outcomes of a simulation into a table and a page. It makes text only, and knows nothing
 * of Hadoop or of files.
 */
package io.heddle.workbench.simulate.report;
