/** Sample jobs for the local cluster, and the reader of who placed their containers. */
package io.heddle.tools.jobs;
