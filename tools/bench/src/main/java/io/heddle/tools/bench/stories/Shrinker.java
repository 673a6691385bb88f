package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Drops a story's lines and options, and lowers its counts, for as long as it goes on failing. */
final class Shrinker {
  private static final List<String> COUNTS = List.of("count", "seconds");

  private final Predicate<Story> fails;
  private final Set<Story> tried = new HashSet<>();
  private Story best;

  private Shrinker(Story story, Predicate<Story> fails) {
    this.best = story;
    this.fails = fails;
  }

  static Story shrink(Story story, Predicate<Story> fails) {
    Shrinker shrinker = new Shrinker(story, fails);
    Story before;
    do {
      before = shrinker.best;
      shrinker.dropLines();
      shrinker.foldQueues();
      shrinker.simplifyLines();
    } while (shrinker.best.lines().size() < before.lines().size());
    return shrinker.best;
  }

  /** A line takes with it those that name what it brought in. Queues stay, to add up. */
  private void dropLines() {
    for (int span = Math.max(1, best.events().size() / 2); span >= 1; span /= 3) {
      dropRuns(span);
      if (span == 2) {
        dropRuns(1);
      }
    }
  }

  private void dropRuns(int span) {
    for (int end = best.lines().size(); end > 0; end -= span) {
      List<Line> lines = new ArrayList<>(best.lines());
      int last = Math.min(end, lines.size());
      lines
          .subList(Math.max(0, last - span), last)
          .removeIf(line -> line.verb() != Verb.QUEUE && (span == 1 || !line.verb().isSetup()));
      attempt(lines);
    }
  }

  /** Makes a parent a leaf, which takes its children's jobs. */
  private void foldQueues() {
    for (Line parent : best.all(Verb.QUEUE)) {
      String below = parent.subject() + ".";
      if (!parent.subject().equals("root")) {
        attempt(
            best.lines().stream()
                .filter(line -> !line.subject().startsWith(below))
                .map(
                    line ->
                        line.text("queue", "").startsWith(below)
                            ? line.with("queue", parent.subject())
                            : line)
                .toList());
      }
    }
  }

  private void simplifyLines() {
    for (int at = 0; at < best.lines().size(); at++) {
      Line line = best.lines().get(at);
      // Most of a line's options play no part, so they are first tried all at once.
      Line bare = line;
      for (String option : line.options().keySet()) {
        bare = isNeeded(line, option) ? bare : bare.without(option);
      }
      if (!replace(at, bare)) {
        for (String option : line.options().keySet()) {
          if (!isNeeded(line, option)) {
            replace(at, best.lines().get(at).without(option));
          }
        }
      }
      for (String option : COUNTS) {
        lower(at, option);
      }
    }
    List<Line> lines = new ArrayList<>(best.lines());
    lines.removeIf(line -> line.options().isEmpty() && line.verb().isAllKeys());
    attempt(lines);
  }

  private void lower(int at, String option) {
    int value = best.lines().get(at).number(option, 1);
    while (value > 1 && replace(at, best.lines().get(at).with(option, value / 2))) {
      value /= 2;
    }
  }

  private static boolean isNeeded(Line line, String option) {
    return COUNTS.contains(option)
        || option.equals("queue")
        || option.equals("mb")
        || (line.verb() == Verb.QUEUE && option.equals("capacity"));
  }

  private boolean replace(int at, Line line) {
    List<Line> lines = new ArrayList<>(best.lines());
    lines.set(at, line);
    return attempt(lines);
  }

  private boolean attempt(List<Line> lines) {
    Story candidate = Story.coherent(lines, stray -> {});
    if (candidate.equals(best)) {
      return true;
    }
    boolean better = tried.add(candidate) && fails.test(candidate);
    if (better) {
      best = candidate;
    }
    return better;
  }
}
