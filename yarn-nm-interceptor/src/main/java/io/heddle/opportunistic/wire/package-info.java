/**
 * The messages between the two halves, and their bytes. Plain Java over the model's values.
 * Decoding trusts nothing: its time and memory are bounded by the length of the input.
 */
package io.heddle.opportunistic.wire;
