/** {@code heddle bench latency}: the time from ask to grant, measured on the local cluster. */
package io.heddle.tools.bench.latency;
