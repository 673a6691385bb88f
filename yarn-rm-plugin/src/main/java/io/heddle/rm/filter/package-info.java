/**
 * Which nodes a request may have: the chain, and one built-in rule a file. Plain Java that may
 * import {@code api}.
 */
package io.heddle.rm.filter;
