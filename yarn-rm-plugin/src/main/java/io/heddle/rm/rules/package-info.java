/**
 * The placement rules that a queue or a job may have, written on the extension API. Plain. It may
 * import {@code api} and {@code settings}.
 */
package io.heddle.rm.rules;
