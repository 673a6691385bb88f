package io.heddle.tools;

/**
 * A picocli command that another jar adds to {@code heddle}, by listing it as a {@linkplain
 * java.util.ServiceLoader service}. The benchmarks do, so that no other command needs them.
 */
public interface ExtraCommand {}
