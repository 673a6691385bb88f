/**
 * The shape of Java 8's interfaces for resolving names, which later compilers lack. They are here
 * to compile against, and are not shipped.
 */
package sun.net.spi.nameservice;
