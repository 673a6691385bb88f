/**
 * Random events from many threads, on the real clock, against one ResourceManager. It finds what
 * the stories cannot: races, deadlocks and leaks. Start reading at {@code Soak}.
 */
package io.heddle.tools.bench.soak;
