package io.heddle.tools.usage;

import io.heddle.rm.history.Job;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What one row of the sums stands for. */
enum Grouping {
  /** A queue, or all that lie below one. */
  TEAM("team"),
  QUEUE("queue"),
  USER("user"),
  /** All runs of one job. */
  JOB("job", "user", "type"),
  APPLICATION("application", "name", "user");

  private final String columns;

  Grouping(String... columns) {
    this.columns = String.join(" ", columns);
  }

  /** The names of the parts of a key. */
  List<String> columns() {
    return List.of(columns.split(" ", -1));
  }

  /**
   * Takes the queue that the job was in at the time, and how many levels below the root teams are.
   */
  List<String> keyOf(Job job, String queue, int teamDepth) {
    return switch (this) {
      case TEAM ->
          List.of(
              String.join(
                  ".", Arrays.stream(queue.split("\\.", -1)).limit(teamDepth + 1L).toList()));
      case QUEUE -> List.of(queue);
      case USER -> List.of(job.user);
      case JOB -> List.of(job.recurringName(), job.user, job.type.toUpperCase(Locale.ROOT));
      case APPLICATION -> List.of(job.id, job.name, job.user);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
