/** What both daemons know of containers in lent room: their mark, and who is taken back first. */
package io.heddle.common.borrow;
