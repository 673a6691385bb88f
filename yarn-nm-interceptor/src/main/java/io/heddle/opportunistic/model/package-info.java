/** The immutable values that both halves share. Plain Java: no Hadoop types, clock or I/O. */
package io.heddle.opportunistic.model;
