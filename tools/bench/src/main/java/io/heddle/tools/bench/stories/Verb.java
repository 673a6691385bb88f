package io.heddle.tools.bench.stories;

import java.util.List;
import java.util.Locale;

/** The first word of a story's line, with what may follow it. */
enum Verb {
  /** Keys that hold from the start. {@link Setup} lists the short forms. */
  SET(Subject.NONE, "*"),
  /** A queue, with its keys. */
  QUEUE(Subject.QUEUE, "*"),
  /** A partition. It is exclusive unless {@code exclusive=false}. */
  LABEL(Subject.LABEL, "exclusive"),

  /** A node joins. Its {@code kind} is an attribute, for rules to name. */
  NODE(Subject.NODE, "mb", "vcores", "gpus", "rack", "label", "kind"),
  /** A node moves to a partition, or to the default one. */
  RELABEL(Subject.NODE, "label"),
  /** A node's attribute changes. */
  RETAG(Subject.NODE, "kind"),
  /** A graceful decommission begins. */
  DRAIN(Subject.NODE),
  SILENCE(Subject.NODE),
  /** A node reports itself unhealthy. */
  SICKEN(Subject.NODE),
  /** A node goes on reporting itself healthy, and fails every container that it starts. */
  BREAK(Subject.NODE),
  /** A node that drains, is silent or is unhealthy is as before. */
  RESTORE(Subject.NODE),
  LEAVE(Subject.NODE),

  /**
   * A job is submitted. With {@code am}, its master has a container of so many MB, and with {@code
   * keep=true} its containers outlive that. Options that start with {@code heddle.} are its tags.
   */
  JOB(Subject.JOB, "queue", "user", "priority", "am", "keep", "heddle.*"),
  /**
   * A job wants {@code count} containers under an id, those that it has included. It asks again for
   * any that is taken from it. With {@code life}, each succeeds after about so many seconds, and is
   * asked for again too. An id keeps the shape that it first had.
   */
  ASK(Subject.JOB, "id", "count", "mb", "vcores", "gpus", "priority", "label", "near", "life"),
  /** A job repeats its counts in each of its next calls. */
  RESTATE(Subject.JOB),
  /** A job's master makes no call for some rounds, so that its grants wait for it. */
  STALL(Subject.JOB),
  /** A job's oldest containers succeed. */
  FINISH(Subject.JOB, "count"),
  /** A job gives its youngest containers back. */
  RELEASE(Subject.JOB, "count"),
  /** A job's master exits with an error. */
  FAIL(Subject.JOB),
  MOVE(Subject.JOB, "queue"),
  /** A job unregisters as succeeded. */
  END(Subject.JOB),
  KILL(Subject.JOB),

  REFRESH(Subject.NONE, "*"),
  /** The ResourceManager restarts, and preserves work. */
  RESTART(Subject.NONE),
  /** Time passes, in which nodes report and jobs call. No other line takes any. */
  WAIT(Subject.NONE, "seconds");

  /** What the second word names. */
  enum Subject {
    NONE,
    QUEUE,
    LABEL,
    NODE,
    JOB
  }

  final Subject subject;

  @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
  final List<String> options;

  Verb(Subject subject, String... options) {
    this.subject = subject;
    this.options = List.of(options);
  }

  /** Whether it describes the cluster before its start, wherever it stands. */
  boolean isSetup() {
    return this == SET || this == QUEUE || this == LABEL;
  }

  /** Whether a line of it says nothing without options. */
  boolean isAllKeys() {
    return this == SET || this == QUEUE || this == REFRESH;
  }

  /** Whether it brings its subject into the story. */
  boolean introduces() {
    return this == QUEUE || this == LABEL || this == NODE || this == JOB;
  }

  boolean allows(String option) {
    return options.stream()
        .anyMatch(
            known ->
                known.endsWith("*")
                    ? option.startsWith(known.substring(0, known.length() - 1))
                    : known.equals(option));
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
