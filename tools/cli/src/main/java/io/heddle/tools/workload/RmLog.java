package io.heddle.tools.workload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.HistoryLine;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import io.heddle.tools.workload.Job.Owner;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pieces a history together from a ResourceManager's logs at INFO. Files may come in any order and
 * may overlap. Sites often send the audit lines elsewhere, so the scheduler's own serve as well.
 * Heddle's history lines, where there are any, add the times of asks and the measured use.
 */
final class RmLog {
  private static final String STAMP =
      "\\[?(\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d(?:[,.]\\d{3})?)";
  private static final Pattern STAMPED = Pattern.compile(STAMP);
  private static final Pattern LOG_LINE =
      Pattern.compile(
          "(?m)^\\uFEFF?" + STAMP + "[^,;\\n]{0,80}?[ \\[](DEBUG|INFO|WARN|ERROR)[ \\]]");

  private static final String CONTAINER = "(container_(?:e\\d+_)?(\\d+_\\d+)_\\d+_(\\d+))";
  private static final Pattern AUDITED =
      Pattern.compile(
          "OPERATION=AM (Allocated|Released) Container\\s.*?RESULT=SUCCESS\\s.*?CONTAINERID="
              + CONTAINER);
  private static final Pattern ASSIGNED = Pattern.compile("Assigned container " + CONTAINER);
  private static final Pattern ENDED =
      Pattern.compile(
          CONTAINER
              + " Container Transitioned from (?:ALLOCATED|ACQUIRED|RUNNING)"
              + " to (?:COMPLETED|RELEASED|KILLED|EXPIRED)");

  /** Only an opportunistic container skips the state ALLOCATED. */
  private static final Pattern OPPORTUNISTIC =
      Pattern.compile(CONTAINER + " Container Transitioned from NEW to ACQUIRED");

  private static final Pattern SIZE = Pattern.compile(PrintedResource.PATTERN);
  private static final Pattern AUDIT_USER = Pattern.compile("USER=(\\S+)");
  private static final Pattern AUDIT_QUEUE = Pattern.compile("QUEUENAME=(\\S+)");
  private static final Pattern SUBMITTED =
      Pattern.compile("OPERATION=Submit Application Request\\s.*?APPID=application_(\\d+_\\d+)");
  private static final Pattern ACCEPTED =
      Pattern.compile(
          "Accepted application application_(\\d+_\\d+) from user: (\\S+), in queue: ([^\\s,]+)");
  private static final Pattern SUMMARY = Pattern.compile("appId=application_(\\d+_\\d+),name=");
  private static final Pattern BETWEEN_FIELDS = Pattern.compile("(?<!\\\\),");

  private static final long UNKNOWN = Long.MAX_VALUE;
  private static final long QUARTER_HOUR = 15 * 60_000;

  /** What the lines so far say of an application. */
  private static final class Application {
    String user = Owner.DEFAULT_USER;
    Set<String> tags = Set.of();
    long submit = UNKNOWN;
    long masterStart = UNKNOWN;
    long end = UNKNOWN;

    /** Where it ran, perhaps by a short name; where it was sent; and its summary's full path. */
    String ranIn = "";

    String sentTo = "";
    String path = "";

    long masterWait() {
      return masterStart == UNKNOWN || submit > masterStart ? 0 : masterStart - submit;
    }

    String queue() {
      if (!path.isEmpty()) {
        return path;
      }
      return ranIn.isEmpty() || sentTo.endsWith("." + ranIn) ? sentTo : ranIn;
    }
  }

  /** Likewise of a container. */
  private static final class Container {
    final String application;
    final boolean first;
    Path file;
    long line;
    long start = UNKNOWN;
    long end = UNKNOWN;
    @Nullable Size size;

    Container(String application, boolean first, Path file, long line) {
      this.application = application;
      this.first = first;
      this.file = file;
      this.line = line;
    }
  }

  private final JobLog history = JobLog.withAsks();
  private final Dates dates = new Dates(true);
  private final Map<String, Application> applications = new HashMap<>();
  private final Map<String, Container> containers = new TreeMap<>();
  private final Set<String> opportunistic = new HashSet<>();
  private final Map<String, Size> sizes = new HashMap<>();

  /** What to add to an application's instants to get the log's own times, where a line tells. */
  private final Map<String, Long> zones = new HashMap<>();

  private long firstTime = Long.MAX_VALUE;
  private long lastTime = Long.MIN_VALUE;

  /** Tells a log from a table, by the start of its text. */
  static boolean isOne(String start) {
    return LOG_LINE.matcher(start).find() || start.contains(HistoryFormat.MARK + " ");
  }

  void read(Path file, BufferedReader lines) throws IOException {
    long number = 0;
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      number++;
      Matcher stamp =
          STAMPED.matcher(line).region(line.startsWith("\uFEFF") ? 1 : 0, line.length());
      HistoryLine own = history.add(line, file, number);
      if (own instanceof JobLine job && stamp.lookingAt()) {
        zones.put(job.id(), zoneOf(dates.parse(stamp.group(1)).orElse(job.at), job.at));
      } else if (own == null
          && stamp.lookingAt()
          && (line.contains("container_") || line.contains("application_"))) {
        long time = dates.parse(stamp.group(1)).orElse(UNKNOWN);
        if (time == UNKNOWN) {
          throw new BadInputException(file, number, stamp.group(1) + " is no date");
        }
        firstTime = Math.min(firstTime, time);
        lastTime = Math.max(lastTime, time);
        if (!readApplication(line, time)) {
          readContainer(line, time, file, number);
        }
      }
    }
  }

  /** An application's name and diagnostics are its user's text, so these lines are tried first. */
  private boolean readApplication(String line, long time) {
    Matcher found = SUMMARY.matcher(line);
    if (found.find()) {
      Map<String, String> fields = new HashMap<>();
      for (String field : BETWEEN_FIELDS.split(line.substring(found.start()), -1)) {
        String[] pair = field.split("=", 2);
        fields.putIfAbsent(pair[0], pair[pair.length - 1].replace("\\,", ",").replace("\\=", "="));
      }
      Application app = application(found.group(1));
      app.path = fields.getOrDefault("queue", app.path);
      app.user = fields.getOrDefault("user", app.user);
      app.tags = Owner.tagsIn(fields.getOrDefault("applicationTags", ""));
      app.end = Math.min(app.end, time);
      return true;
    }
    if (found.usePattern(ACCEPTED).find(0)) {
      application(found.group(1)).user = found.group(2);
      application(found.group(1)).ranIn = found.group(3);
    } else if (found.usePattern(SUBMITTED).find(0)) {
      application(found.group(1)).sentTo = field(AUDIT_QUEUE, line, "");
    } else {
      return false;
    }
    Application app = application(found.group(1));
    app.submit = Math.min(app.submit, time);
    return true;
  }

  private void readContainer(String line, long time, Path file, long number)
      throws BadInputException {
    Matcher found = AUDITED.matcher(line);
    boolean audited = found.find();
    boolean starts =
        audited ? found.group(1).equals("Allocated") : found.usePattern(ASSIGNED).find(0);
    if (!audited && !starts && !found.usePattern(ENDED).find(0)) {
      if (found.usePattern(OPPORTUNISTIC).find(0)) {
        opportunistic.add(found.group(1));
      }
      return;
    }
    int id = audited ? 2 : 1;
    String owner = found.group(id + 1);
    boolean first = found.group(id + 2).matches("0*1");
    Container container =
        containers.computeIfAbsent(
            found.group(id), key -> new Container(owner, first, file, number));
    if (containers.size() > Limits.CONTAINERS) {
      throw new BadInputException(file, number, Limits.TOO_MANY_CONTAINERS);
    }
    Application app = application(owner);
    if (audited) {
      app.user = field(AUDIT_USER, line, app.user);
      app.ranIn = field(AUDIT_QUEUE, line, app.ranIn);
    }
    Matcher size = SIZE.matcher(line);
    // A container that was resized counts with its first size.
    if (size.find() && (container.size == null || (starts && container.start == UNKNOWN))) {
      container.size = sizes.get(size.group(1));
      if (container.size == null) {
        container.size = PrintedResource.parse(size.group(1), file, number);
        sizes.put(size.group(1), container.size);
      }
      container.file = file;
      container.line = number;
    }
    if (starts) {
      container.start = Math.min(container.start, time);
      app.masterStart = first ? Math.min(app.masterStart, time) : app.masterStart;
    } else {
      container.end = Math.min(container.end, time);
    }
  }

  private static String field(Pattern pattern, String line, String fallback) {
    Matcher field = pattern.matcher(line);
    return field.find() ? field.group(1) : fallback;
  }

  private Application application(String id) {
    return applications.computeIfAbsent(id, key -> new Application());
  }

  /**
   * Returns a job for each container, and notes how many rest on a guess or are left out. Times are
   * as if the master had not waited, since a replay adds that wait itself.
   */
  List<Job> jobs(Consumer<String> notes) {
    Map<String, RecordedRun> recorded = recordedRuns();
    Map<String, Owner> owners = owners();
    Map<String, Integer> doubts = new TreeMap<>();
    Consumer<String> doubt = what -> doubts.merge(what, 1, Integer::sum);
    Map<String, List<Job>> granted = new LinkedHashMap<>();
    Set<Job> unscheduled = new HashSet<>();
    containers.forEach(
        (id, container) -> {
          Job job = job(container, requireNonNull(owners.get(container.application)), doubt);
          if (job != null) {
            granted.computeIfAbsent(container.application, any -> new ArrayList<>()).add(job);
          }
          if (job != null && opportunistic.contains(id)) {
            unscheduled.add(job);
            doubt.accept("opportunistic, and replayed as guaranteed");
          }
        });
    List<Job> jobs = new ArrayList<>();
    long neverGranted = 0;
    for (Map.Entry<String, List<Job>> own : granted.entrySet()) {
      RecordedRun run = recorded.remove(own.getKey());
      if (run == null) {
        jobs.addAll(own.getValue());
      } else {
        long masterWait = application(own.getKey()).masterWait();
        jobs.addAll(run.complete(own.getValue(), masterWait, unscheduled));
        neverGranted += run.neverGranted();
      }
    }
    int known = jobs.size();
    recorded.forEach((id, run) -> jobs.addAll(run.estimate(requireNonNull(owners.get(id)))));
    noteAsks(jobs, jobs.subList(known, jobs.size()), neverGranted, notes);
    String all = Numbers.format(containers.size());
    doubts.forEach(
        (what, count) ->
            notes.accept(
                "%s of the log's %s containers: %s".formatted(Numbers.format(count), all, what)));
    history.noteDamage(notes);
    return jobs;
  }

  /** History lines have the last word on whose an application is. */
  private Map<String, RecordedRun> recordedRuns() {
    Map<String, RecordedRun> recorded = new TreeMap<>();
    NavigableMap<Long, Long> zoneAt = zonesByTime();
    history
        .entries()
        .forEach(
            (fullId, entry) -> {
              JobRun run = entry.run().orElse(null);
              if (run != null) {
                String id = fullId.replaceFirst("^application_", "");
                Application app = application(id);
                app.user = run.last.job.user;
                app.path = run.last.queue;
                app.tags = Set.copyOf(run.last.job.tags);
                long submitted = run.last.job.submittedAt;
                Map.Entry<Long, Long> near =
                    requireNonNullElse(zoneAt.floorEntry(submitted), zoneAt.firstEntry());
                entry.zoneMillis = near.getValue();
                if (app.submit == UNKNOWN && app.masterStart != UNKNOWN) {
                  app.submit = submitted + entry.zoneMillis;
                }
                recorded.put(id, new RecordedRun(entry, run, firstTime));
              }
            });
    return recorded;
  }

  /**
   * The log's zone, by the time of submission; never empty. History lines in a file of their own
   * have no stamp, so an application whose submission the log lacks takes the zone of the one
   * before.
   */
  private NavigableMap<Long, Long> zonesByTime() {
    NavigableMap<Long, Long> sure = new TreeMap<>();
    NavigableMap<Long, Long> likely = new TreeMap<>();
    for (Map.Entry<String, JobLog.Entry> one : history.entries().entrySet()) {
      List<Long> takeovers = one.getValue().takeovers();
      Application app = applications.get(one.getKey().replaceFirst("^application_", ""));
      Long stamped = zones.get(one.getKey());
      long submitted = one.getValue().run().map(run -> run.last.job.submittedAt).orElse(0L);
      if (stamped != null) {
        sure.put(submitted, stamped);
      } else if (app != null && app.submit != UNKNOWN && !takeovers.isEmpty()) {
        // Each ResourceManager that recovers an application logs that it has accepted it.
        (takeovers.size() == 1 ? sure : likely)
            .put(submitted, zoneOf(app.submit, takeovers.get(0)));
      }
    }
    return !sure.isEmpty() ? sure : !likely.isEmpty() ? likely : new TreeMap<>(Map.of(0L, 0L));
  }

  /**
   * Takes one moment as the log wrote it, and as an instant. Zones differ by quarters of an hour.
   */
  private static long zoneOf(long stamp, long instant) {
    return Math.round((double) (stamp - instant) / QUARTER_HOUR) * QUARTER_HOUR;
  }

  /** Returns the container as if asked for when it was granted, or null if it is left out. */
  private @Nullable Job job(Container container, Owner owner, Consumer<String> doubt) {
    Application app = application(container.application);
    long start = container.start == UNKNOWN ? firstTime : container.start;
    long end = container.end == UNKNOWN ? Math.min(app.end, lastTime) : container.end;
    if (container.size == null || container.size.get(Size.MEMORY) == 0) {
      doubt.accept("left out, with no size in the log");
      return null;
    }
    if (end < start) {
      doubt.accept("left out, ending before their start (was the clock set back?)");
      return null;
    }
    if (container.start == UNKNOWN) {
      doubt.accept("already running, and taken to start with the log");
    }
    if (container.end == UNKNOWN) {
      doubt.accept("with no end, and taken to last as long as their application or the log");
    }
    if (app.queue().isEmpty()) {
      doubt.accept("with no queue, and put in " + Owner.DEFAULT_QUEUE);
    }
    boolean submitted = container.first && app.submit != UNKNOWN;
    return new Job(
        container.file,
        container.line,
        start - app.masterWait(),
        end - start,
        owner,
        container.size,
        1,
        container.first,
        false,
        submitted,
        null);
  }

  private void noteAsks(
      List<Job> jobs, List<Job> estimated, long neverGranted, Consumer<String> notes) {
    long unknown = count(jobs.stream().filter(job -> !job.master() && !job.askKnown()));
    if (history.entries().isEmpty() && !containers.isEmpty()) {
      notes.accept(
          "a log does not say when a task's container was asked for, so each is asked for when it was"
              + " granted: only masters' waits show, and asks that were never granted are missing");
    } else if (unknown > 0) {
      notes.accept(
          "no history line says when %s of %s containers were asked for, so their waits do not show"
              .formatted(Numbers.format(unknown), Numbers.format(count(jobs.stream()))));
    }
    if (neverGranted > 0) {
      notes.accept(
          "containers that were asked for and never granted are left out: "
              + Numbers.format(neverGranted));
    }
    if (!estimated.isEmpty()) {
      notes.accept(
          Numbers.format(count(estimated.stream()))
              + " containers are known from history lines alone, and each runs for the mean time of"
              + " its job's containers of that size; give the ResourceManager's main log too");
    }
  }

  private static long count(Stream<Job> jobs) {
    return jobs.mapToLong(Job::count).sum();
  }

  /**
   * Only some lines give a queue's full path. A short name that fits just one path stands for it.
   */
  private Map<String, Owner> owners() {
    Map<String, Set<String>> paths = new HashMap<>();
    for (Application app : applications.values()) {
      String queue = app.queue();
      if (queue.startsWith("root.")) {
        paths
            .computeIfAbsent(queue.substring(queue.lastIndexOf('.') + 1), name -> new HashSet<>())
            .add(queue);
      }
    }
    Map<String, Owner> owners = new HashMap<>();
    applications.forEach(
        (id, app) -> {
          String queue = app.queue().isEmpty() ? Owner.DEFAULT_QUEUE : app.queue();
          Set<String> fitting = paths.getOrDefault(queue, Set.of());
          String path = fitting.size() == 1 ? fitting.iterator().next() : queue;
          owners.put(id, new Owner("application_" + id, path, app.user, app.tags));
        });
    return owners;
  }
}
