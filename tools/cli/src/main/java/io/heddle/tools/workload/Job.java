package io.heddle.tools.workload;

import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Like containers that one application asked for at one time.
 *
 * @param submit milliseconds since 1970
 * @param duration how many milliseconds each runs once it has started
 * @param master whether this is the application's own container
 * @param afterEarlier whether it is asked for only once the application's earlier ones have ended
 * @param askKnown whether {@code submit} is when it was asked for, and not just when it started
 * @param use null where the history has no measurement
 */
public record Job(
    Path file,
    long line,
    long submit,
    long duration,
    Owner owner,
    Size size,
    int count,
    boolean master,
    boolean afterEarlier,
    boolean askKnown,
    @Nullable Use use) {
  /** The most memory and the most processors that one of the containers used. */
  public record Use(long peakMb, double cpus) {}

  /** Containers that were asked for at a known time, and were not measured. */
  public Job(
      Path file,
      long line,
      long submit,
      long duration,
      Owner owner,
      Size size,
      int count,
      boolean master,
      boolean afterEarlier) {
    this(file, line, submit, duration, owner, size, count, master, afterEarlier, true, null);
  }

  /**
   * An application.
   *
   * @param name empty for one that has a single job
   */
  public record Owner(String name, String queue, String user, Set<String> tags) {
    static final String DEFAULT_QUEUE = "default";
    public static final String DEFAULT_USER = "user";

    private static final Pattern BETWEEN_TAGS = Pattern.compile("[,;\\s]+");

    static Set<String> tagsIn(String text) {
      return BETWEEN_TAGS
          .splitAsStream(text)
          .filter(tag -> !tag.isEmpty())
          .collect(Collectors.toUnmodifiableSet());
    }
  }

  public Job withTags(Set<String> tags) {
    Owner tagged = new Owner(owner.name, owner.queue, owner.user, Set.copyOf(tags));
    return new Job(
        file, line, submit, duration, tagged, size, count, master, afterEarlier, askKnown, use);
  }

  Job askedEarlierBy(long wait) {
    return new Job(
        file, line, submit - wait, duration, owner, size, count, master, afterEarlier, true, use);
  }

  Job measured(@Nullable Use measured) {
    return new Job(
        file, line, submit, duration, owner, size, count, master, afterEarlier, askKnown, measured);
  }

  Job lasting(long millis) {
    return new Job(
        file, line, submit, millis, owner, size, count, master, afterEarlier, askKnown, use);
  }

  /** Returns an error that names this job's line. */
  public BadInputException bad(String cause) {
    return new BadInputException(file, line, cause);
  }
}
