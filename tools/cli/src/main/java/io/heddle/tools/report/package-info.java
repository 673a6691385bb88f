/**
 * What the commands print and write: tables, progress lines, and the pages of a simulation and a
 * replay. It makes text only, and opens no file.
 */
package io.heddle.tools.report;
