/** {@code heddle why}. */
package io.heddle.workbench.why;
