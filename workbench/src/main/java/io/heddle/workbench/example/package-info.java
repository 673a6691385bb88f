/**
 * An ApplicationMaster to be copied. It uses only Hadoop's clients, the allocator's public API and
 * Java 8, and nothing else in the workbench.
 */
package io.heddle.workbench.example;
