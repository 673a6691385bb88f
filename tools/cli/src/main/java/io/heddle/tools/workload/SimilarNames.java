package io.heddle.tools.workload;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds queues and users that YARN tells apart, and a reader may not. */
final class SimilarNames {
  private static final int MOST_NOTES = 10;

  private SimilarNames() {}

  static void note(List<Job> jobs, Consumer<String> notes) {
    note("queues", jobs.stream().map(job -> job.owner().queue()), notes);
    note("users", jobs.stream().map(job -> job.owner().user()), notes);
  }

  private static void note(String what, Stream<String> names, Consumer<String> notes) {
    names
        .distinct()
        .collect(Collectors.groupingBy(SimilarNames::folded, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(alike -> alike.size() > 1)
        .limit(MOST_NOTES)
        .map(
            alike ->
                alike.stream()
                    .limit(MOST_NOTES)
                    .map(BadInputException::quote)
                    .collect(Collectors.joining(" and ")))
        .forEach(
            alike ->
                notes.accept(
                    "the %s %s differ only in letter case or Unicode form; YARN tells them apart, and so does the replay"
                        .formatted(what, alike)));
  }

  private static String folded(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
  }
}
