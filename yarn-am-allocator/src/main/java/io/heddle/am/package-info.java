/** Gets an ApplicationMaster its containers under host and rack caps. */
package io.heddle.am;
