/**
 * Lends the room that containers leave unused, and takes it back. {@code NodeLender} and {@code
 * Borrower} decide. To the rest of the scheduler, lent room is a second pool of nodes, and borrowed
 * containers are left out of a second ledger.
 */
package io.heddle.rm.feature.lending;
