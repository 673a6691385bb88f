/** {@code heddle bench}: each package below measures one part of Heddle beside its peers. */
package io.heddle.tools.bench;
