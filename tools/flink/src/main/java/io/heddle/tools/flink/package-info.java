/** An ordinary Flink job, which knows nothing of Heddle. */
package io.heddle.tools.flink;
