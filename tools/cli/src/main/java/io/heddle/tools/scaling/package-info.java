/**
 * What an autoscaler decides from the advice on hosts. It is plain: it does no I/O and reads no
 * clock, so that the real loop and the replay decide alike.
 */
package io.heddle.tools.scaling;
