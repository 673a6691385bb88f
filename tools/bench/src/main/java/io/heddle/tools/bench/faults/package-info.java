/** {@code heddle bench faults}: breaks the local cluster under running jobs and audits it. */
package io.heddle.tools.bench.faults;
