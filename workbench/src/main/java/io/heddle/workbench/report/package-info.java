/**
 * What the commands print and write: tables, progress lines, and the page of a simulation. It makes
 * text only, and opens no file.
 */
package io.heddle.workbench.report;
