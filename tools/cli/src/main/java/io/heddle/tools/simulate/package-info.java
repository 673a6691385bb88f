/**
 * The commands {@code heddle simulate}, {@code replay} and {@code advise}. They join the readers,
 * the runs and the reports, and are the only part of them that prints or writes a file.
 */
package io.heddle.tools.simulate;
