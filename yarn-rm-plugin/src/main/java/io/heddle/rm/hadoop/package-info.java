/**
 * The core's tricks on Hadoop's internals, one to a class, with the checks that they still work,
 * and every test of Hadoop's version. It imports nothing of Heddle's.
 */
package io.heddle.rm.hadoop;
