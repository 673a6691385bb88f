/**
 * ApplicationMasters to be copied. They use only Hadoop's clients, Heddle's public API and Java 8.
 */
package io.heddle.examples;
