package io.heddle.rm.history;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** What an application was submitted as. Its texts are a user's. */
@InterfaceAudience.Private
public final class Job {
  private static final int LONGEST_TEXT = 256;
  private static final int MOST_TAGS = 32;

  /** Dates, counters, and hexadecimal ids of eight digits or more, with what joins them. */
  private static final Pattern VARYING =
      Pattern.compile("(?:(?:(?<![a-z])[\\da-f]{8,}(?:-[\\da-f]{4,})*(?![a-z])|\\d+)[-_:./]?)+");

  public final String id;
  public final String user;
  public final String name;

  /** Such as {@code SPARK}. */
  public final String type;

  public final List<String> tags;
  public final long submittedAt;

  /** Keeps the first 32 tags in the alphabet's order, and 256 characters of each text. */
  public Job(
      String id, String user, String name, String type, Collection<String> tags, long submittedAt) {
    this.id = id;
    this.user = cut(user);
    this.name = cut(name);
    this.type = cut(type);
    this.tags =
        Collections.unmodifiableList(
            tags.stream().sorted().limit(MOST_TAGS).map(Job::cut).collect(Collectors.toList()));
    this.submittedAt = submittedAt;
  }

  private static String cut(String text) {
    return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) : text;
  }

  /** The name in lower case, with {@code #} for each part that changes from run to run. */
  public String recurringName() {
    return VARYING.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("#");
  }

  /** Equal for all runs of one job: the user, the type and the recurring name. */
  public List<String> recurringKey() {
    return Arrays.asList(user, type.toUpperCase(Locale.ROOT), recurringName());
  }
}
