/** The {@code heddle} command. Nothing below this package goes on a cluster's classpath. */
package io.heddle.tools;
