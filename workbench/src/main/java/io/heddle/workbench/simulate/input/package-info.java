/**
 * Reads the nodes and requests of a simulation from an operator's files into plain values. It
 * touches the files it is given, and nothing of Hadoop.
 */
package io.heddle.workbench.simulate.input;
