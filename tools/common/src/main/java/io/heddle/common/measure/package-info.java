/** What a NodeManager measures and reports, as immutable values. */
package io.heddle.common.measure;
