package io.heddle.tools.selftest;

import io.heddle.tools.cluster.ClusterException;
import java.util.Optional;

/**
 * A behaviour that breaks if Hadoop's internals are not what some seams take them for.
 *
 * @param seams the names of the classes that it leans on, separated by spaces
 * @param <C> what its story needs: a cluster, or the builder of one
 */
record Probe<C>(Part part, String seams, String behaviour, Story<C> story) {
  /** Throws unless the behaviour shows. */
  interface Story<C> {
    void play(C cluster) throws Exception;
  }

  /** Plays the story, and returns what went wrong. A patched Hadoop may lack a method. */
  Optional<String> faultOn(C cluster) {
    try {
      story.play(cluster);
      return Optional.empty();
    } catch (ClusterException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    } catch (Exception | LinkageError e) {
      return Optional.of(e.toString());
    }
  }

  static void expect(String what, Object actual, Object expected) {
    if (!actual.equals(expected)) {
      throw new ClusterException(what + ": expected " + expected + ", got " + actual);
    }
  }

  @Override
  public String toString() {
    return behaviour;
  }
}
