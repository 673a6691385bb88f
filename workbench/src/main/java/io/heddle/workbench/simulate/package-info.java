/**
 * The {@code heddle simulate} command. It joins the readers, the simulation and the report, and is
 * the only part of them that prints or writes a file.
 */
package io.heddle.workbench.simulate;
