/** {@code heddle demo}: two real jobs on the local cluster, and who placed their containers. */
package io.heddle.tools.demo;
