/** An ordinary Spark job, which knows nothing of Heddle. */
package io.heddle.tools.spark;
