/** What the local clusters need of Java 9 and later, for Java 8. */
package io.heddle.tools.java8;
