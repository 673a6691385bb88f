/**
 * The two policies that operators name, and their adapter to the stock scheduler. It may import
 * {@code nodes}, {@code index}, {@code config}, {@code settings} and {@code seam}.
 */
package io.heddle.rm.policy;
