package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.shared.Options;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.report.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code heddle bench stories}. */
@Command(
    name = "stories",
    description =
        "Searches random stories for one in which Heddle breaks a promise. Exits 1 if so.")
public final class StoriesBench implements Callable<Integer> {
  private static final int SEEDS_SHOWN = 8;
  private static final int LONGEST_STORY_SECONDS = 120;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Search, or shrink each story, for so long (default 60).")
  int seconds = 60;

  @Option(names = "--seeds", paramLabel = "N", description = "Stop sooner, after so many seeds.")
  int seeds = Integer.MAX_VALUE;

  @Option(names = "--from-seed", paramLabel = "S", description = "The first seed (default 1).")
  long fromSeed = 1;

  @Option(
      names = "--seed",
      paramLabel = "S",
      split = ",",
      description = "Print and play the stories of these seeds.")
  List<Long> chosen = new ArrayList<>();

  @Option(
      names = "--story",
      paramLabel = "FILE",
      description = "Play the story in this file, or with - on standard input.")
  @Nullable Path file;

  @Option(
      names = "--shrink",
      paramLabel = "CHECK",
      arity = "0..1",
      description = "Shrink the story for each check that it fails, or for the one named.")
  @Nullable String shrink;

  @Option(
      names = "--plugin",
      paramLabel = "JAR",
      description = "Use this build of yarn-rm-plugin, such as an earlier release's.")
  @Nullable Path plugin;

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Options.requireRange(spec, "--seconds", seconds, 1, 86_400);
    Options.requireRange(spec, "--seeds", seeds, 1, Integer.MAX_VALUE);
    require(chosen.isEmpty() || file == null, "give --seed or --story, not both");
    require(
        shrink == null || !chosen.isEmpty() || file != null, "--shrink needs --seed or --story");
    List<String> checks = Arrays.stream(Check.values()).map(Check::toString).toList();
    require(
        shrink == null || shrink.isEmpty() || checks.contains(shrink),
        "--shrink is '" + shrink + "'; allowed: " + checks);
    if (plugin != null) {
      require(Files.isRegularFile(plugin), "--plugin is '" + plugin + "', which is no file");
      if (!OtherPlugin.isInUse()) {
        return OtherPlugin.run(plugin, spec.root().commandLine().getParseResult().originalArgs());
      }
    }
    PrintWriter out = spec.commandLine().getOut();
    boolean clean;
    if (file != null) {
      clean = playOne(Story.parse(read(file)), out);
    } else if (!chosen.isEmpty()) {
      clean = true;
      for (long seed : chosen) {
        out.println("# Seed " + seed);
        clean &= playOne(StoryDraw.of(seed), out);
      }
    } else {
      clean = search(out);
    }
    out.flush();
    return clean ? 0 : 1;
  }

  private String read(Path path) throws IOException {
    if (path.toString().equals("-")) {
      return new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
    }
    require(Files.isRegularFile(path), "--story is '" + path + "', which is no file");
    return Files.readString(path);
  }

  private boolean playOne(Story story, PrintWriter out) {
    List<Failure> failures = Trial.of(story);
    List<Failure> toShrink =
        failures.stream()
            .filter(one -> "".equals(shrink) || one.check().toString().equals(shrink))
            .toList();
    if (toShrink.isEmpty()) {
      print(story, failures, out);
    }
    for (Failure failure : toShrink) {
      long start = System.nanoTime();
      Story shortest =
          Shrinker.shrink(
              story,
              candidate -> secondsSince(start) < seconds && Trial.failsAlike(candidate, failure));
      print(shortest, Trial.of(shortest), out);
    }
    return failures.isEmpty();
  }

  /** What it prints can be played again as it is. */
  private static void print(Story story, List<Failure> failures, PrintWriter out) {
    out.print(story);
    if (!failures.isEmpty()) {
      Trial.summarise(story).forEach(line -> out.println("#   " + line));
    }
    failures.forEach(failure -> out.println("# " + oneLine(failure)));
    out.println(failures.isEmpty() ? "# Every check holds." : "");
    out.flush();
  }

  private boolean search(PrintWriter out) throws InterruptedException {
    Map<String, List<Long>> seedsByKind = new TreeMap<>();
    long start = System.nanoTime();
    int played = 0;
    int failed = 0;
    int alone = 0;
    ExecutorService player =
        Executors.newSingleThreadExecutor(
            task -> {
              Thread thread = new Thread(task, "story");
              thread.setDaemon(true);
              return thread;
            });
    while (played < seeds && secondsSince(start) < seconds) {
      long next = fromSeed + played++;
      List<Failure> failures = playInTime(next, player);
      failed += failures.isEmpty() ? 0 : 1;
      alone += failures.stream().allMatch(Failure::stockToo) ? 0 : 1;
      for (Failure failure : failures) {
        seedsByKind.computeIfAbsent(failure.kind(), kind -> new ArrayList<>()).add(next);
        out.println("Seed " + next + ": " + oneLine(failure));
        out.flush();
      }
    }
    player.shutdown();
    if (failed > 0) {
      Table table = new Table("Check", "Seeds that fail", "The first");
      seedsByKind.forEach(
          (kind, all) -> table.row(kind, all.size(), all.stream().limit(SEEDS_SHOWN).toList()));
      out.printf("%n%s%n", table);
    }
    out.printf(
        "%d of the %d seeds from %d fail on Hadoop %s, %d where stock does not. A story took %s s.%n",
        failed,
        played,
        fromSeed,
        VersionInfo.getVersion(),
        alone,
        Table.number("%.2f", secondsSince(start) / played));
    return failed == 0;
  }

  /** Simulated time stands still in a loop, so only the real clock can show one. */
  private static List<Failure> playInTime(long seed, ExecutorService player)
      throws InterruptedException {
    try {
      return player
          .submit(() -> Trial.of(StoryDraw.of(seed)))
          .get(LONGEST_STORY_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new ClusterException(
          "Seed " + seed + " has not ended after " + LONGEST_STORY_SECONDS + " s", e);
    } catch (ExecutionException e) {
      throw new ClusterException("Seed " + seed + " cannot be played: " + e.getCause(), e);
    }
  }

  private static String oneLine(Failure failure) {
    return failure.toString().replaceAll("\\s+", " ");
  }

  private void require(boolean condition, String problem) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), problem);
    }
  }

  private static double secondsSince(long nanos) {
    return (double) (System.nanoTime() - nanos) / 1e9;
  }
}
