/** {@code heddle why}. */
package io.heddle.tools.why;
