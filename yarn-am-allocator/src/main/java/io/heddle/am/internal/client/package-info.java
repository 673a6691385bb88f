/**
 * What leans on the inner workings of Hadoop's AMRMClient and of container tokens. It may use
 * {@code state}, {@code plan} and {@code model}.
 */
package io.heddle.am.internal.client;
