/** {@code heddle selftest}: stories that show, on a site's own Hadoop, that each seam holds. */
package io.heddle.tools.selftest;
