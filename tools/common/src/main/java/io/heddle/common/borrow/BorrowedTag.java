package io.heddle.common.borrow;

import java.util.Collection;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The allocation tag of a container in lent room. Its signed token takes it to the NodeManager,
 * which stores it and gives it back to a restarted ResourceManager. So it must never change.
 */
@InterfaceAudience.Private
public final class BorrowedTag {
  private static final String PREFIX = "heddle-borrowed-at-priority-";
  private static final Pattern TAG = Pattern.compile(PREFIX + "(-?\\d{1,10})");

  private BorrowedTag() {}

  /** The tag holds the application's priority, which a NodeManager has no other way to learn. */
  public static String of(int applicationPriority) {
    return PREFIX + applicationPriority;
  }

  public static boolean is(String tag) {
    return TAG.matcher(tag).matches();
  }

  public static boolean isAmong(@Nullable Collection<String> tags) {
    return priorityIn(tags).isPresent();
  }

  /** The application's priority when the container was placed; empty if that is not borrowed. */
  public static OptionalInt priorityIn(@Nullable Collection<String> tags) {
    if (tags != null) {
      for (String tag : tags) {
        Matcher matcher = TAG.matcher(tag);
        if (matcher.matches()) {
          return OptionalInt.of((int) Long.parseLong(matcher.group(1)));
        }
      }
    }
    return OptionalInt.empty();
  }
}
