/**
 * Code to be copied. It uses only Hadoop's clients, Heddle's public API and Java 8, and nothing
 * else in the workbench.
 */
package io.heddle.workbench.example;
