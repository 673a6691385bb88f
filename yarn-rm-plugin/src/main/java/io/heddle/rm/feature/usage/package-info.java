/**
 * Counts what each application holds, uses and waits for, and remembers that: in memory for the
 * page, and in the lines of {@code io.heddle.rm.history}. It decides nothing for the scheduler, and
 * goes on while Heddle is switched off. Start at {@code Accounting}, which hears Hadoop, and {@code
 * Account}, which is plain.
 */
package io.heddle.rm.feature.usage;
