package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.usage.FileCounter;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.Application;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.localizer.ContainerLocalizer;

/**
 * Counts applications' files: all of them now and then, and those of one that may have left no data
 * as soon as its last container has ended. For one thread.
 */
final class FileWatch {
  private static final long STEP_MILLIS = 1000;
  private static final long SHORTEST_REST_MILLIS = 10_000;
  private static final long LONGEST_REST_MILLIS = 1_800_000;

  /** A round is followed by a rest that is this many times as long. */
  private static final int REST_FACTOR = 500;

  /** Likewise for the looks between rounds, though only up to a minute. */
  private static final int SHORT_REST_FACTOR = 200;

  private static final long LONGEST_SHORT_REST_MILLIS = 60_000;

  private final Context context;
  private final UseBook book;
  private final Clock clock;
  private long nextRound;

  FileWatch(Context context, UseBook book, Clock clock) {
    this.context = context;
    this.book = book;
    this.clock = clock;
    this.nextRound = clock.monotonicMillis();
  }

  /** Does what is due, and says in how many milliseconds to come again. */
  long step(List<Application> unfinished) throws IOException {
    long start = clock.monotonicMillis();
    boolean round = start >= nextRound;
    for (Application app : unfinished) {
      Long begun = book.beginLook(app.getAppId(), round);
      if (begun != null) {
        book.looked(app.getAppId(), FileCounter.count(foldersOf(app)), begun);
      }
    }
    long end = clock.monotonicMillis();
    if (round) {
      long rest = Math.max(SHORTEST_REST_MILLIS, REST_FACTOR * (end - start));
      nextRound = end + Math.min(LONGEST_REST_MILLIS, rest);
      return STEP_MILLIS;
    }
    long rest = Math.max(STEP_MILLIS, SHORT_REST_FACTOR * (end - start));
    return Math.min(LONGEST_SHORT_REST_MILLIS, rest);
  }

  private List<Path> foldersOf(Application app) {
    List<Path> folders = new ArrayList<>();
    for (String dir : context.getLocalDirsHandler().getLocalDirsForRead()) {
      folders.add(
          Paths.get(
              dir,
              ContainerLocalizer.USERCACHE,
              app.getUser(),
              ContainerLocalizer.APPCACHE,
              app.getAppId().toString()));
    }
    return folders;
  }
}
