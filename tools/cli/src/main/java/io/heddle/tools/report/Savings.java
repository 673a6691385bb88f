package io.heddle.tools.report;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Bound;
import io.heddle.tools.replay.FewestNodes;
import io.heddle.tools.replay.HostCount;
import io.heddle.tools.replay.JobSize;
import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.Times;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.Figures.Better;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the replays of one history show. The terminal and the page say the same. */
public final class Savings {
  private static final int MOST_KINDS = 12;
  private static final double MB_PER_GB = 1024;
  private static final double NONE = Double.POSITIVE_INFINITY;

  final History history;
  final Site site;
  final List<Usage> usages;
  final HostCount bound;

  private boolean searched;
  private @Nullable FewestNodes fewest;

  public Savings(History history, Site site, List<Usage> usages) {
    this.history = history;
    this.site = site;
    this.usages = List.copyOf(usages);
    this.bound = Bound.of(history, site);
  }

  /** Returns the first of the stock schemes. */
  public Optional<Usage> stock() {
    return usages.stream().filter(usage -> !schemeOf(usage).usesHeddleScheduler()).findFirst();
  }

  /** Returns the one of Heddle's that started the most containers, in the fewest host-hours. */
  public Optional<Usage> heddle() {
    return usages.stream()
        .filter(usage -> schemeOf(usage).usesHeddleScheduler())
        .min(
            Comparator.comparingInt((Usage usage) -> usage.schedule().neverStarted())
                .thenComparingDouble(usage -> usage.hosts().hours()));
  }

  /** Takes the result of a search for the fewest nodes. */
  public void setFewest(Optional<FewestNodes> found) {
    searched = true;
    fewest = found.orElse(null);
  }

  Optional<FewestNodes> fewest() {
    return Optional.ofNullable(fewest);
  }

  /** Returns a line on the cluster and a line on the history. */
  public List<String> summary() {
    return List.of(Words.cluster(site.nodes()), Words.history(history));
  }

  /** Returns the saving in one sentence, and then what it rests on. */
  public List<String> verdict() {
    List<String> lines = new ArrayList<>(List.of(saving()));
    quickest().ifPresent(lines::add);
    lines.add(
        "If containers could be moved at any moment, it would take %s host-hours."
            .formatted(Words.hours(bound.hours())));
    if (fewest != null) {
      lines.add(
          "With %s, waits are no longer than stock's today on %s of the %s: %s."
              .formatted(
                  fewest.scheme().name(),
                  Words.count(fewest.site().hosts()),
                  Words.count(site.hosts(), "host"),
                  Words.cluster(fewest.site().nodes())));
    } else if (searched) {
      lines.add("Even on the whole cluster, some of Heddle's waits are longer than stock's.");
    }
    return lines;
  }

  private String saving() {
    Usage ours = heddle().orElse(usages.get(0));
    double hours = ours.hosts().hours();
    String needs =
        "With %s, this history takes %s host-hours"
            .formatted(schemeOf(ours).name(), Words.hours(hours));
    if (ours.schedule().neverStarted() > 0) {
      return "%s, but %s never started."
          .formatted(needs, Words.count(ours.schedule().neverStarted(), "container"));
    }
    // Tuned stock too, lest Heddle be credited with what one of Hadoop's own settings gives.
    String peers =
        complete()
            .filter(peer -> !peer.equals(ours))
            .filter(
                peer ->
                    stock().equals(Optional.of(peer))
                        || schemeOf(peer).name().equals(Scheme.STOCK_TUNED.name()))
            .map(peer -> against(hours, peer))
            .collect(Collectors.joining(" and "));
    return needs + (peers.isEmpty() ? "" : ", " + peers) + ".";
  }

  private static String against(double hours, Usage peer) {
    double before = peer.hosts().hours();
    String theirs = schemeOf(peer).name() + "'s " + Words.hours(before);
    return Words.hours(hours).equals(Words.hours(before)) || before == 0
        ? "beside " + theirs
        : "%s %s than %s"
            .formatted(
                Words.percent(Math.abs(100 - 100 * hours / before)),
                hours < before ? "fewer" : "more",
                theirs);
  }

  /** Names the scheme with the shortest mean job time, unless all read the same. */
  private Optional<String> quickest() {
    ToDoubleFunction<Usage> mean = usage -> usage.schedule().jobTimes().mean();
    Function<Usage, String> text = usage -> Words.duration(mean.applyAsDouble(usage));
    return complete()
        .min(Comparator.comparingDouble(mean))
        .filter(best -> complete().map(text).distinct().count() > 1)
        .map(
            best ->
                "The shortest mean job time is %s, with %s."
                    .formatted(text.apply(best), schemeOf(best).name()));
  }

  private Stream<Usage> complete() {
    return usages.stream().filter(usage -> usage.schedule().neverStarted() == 0);
  }

  public Figures figures() {
    Figures figures = table("");
    DoubleFunction<String> whole = value -> Words.count((long) value);
    figures.add("Host-hours", Better.LESS, each(usage -> usage.hosts().hours()), Words::hours);
    figures.add("Most hosts in use", Better.LESS, each(usage -> usage.hosts().peak()), whole);
    figures.add(
        "Containers run", Better.MORE, each(usage -> usage.schedule().runs().size()), whole);
    List<Times> jobs = usages.stream().map(usage -> usage.schedule().jobTimes()).toList();
    figures.add(
        "Jobs finished", Better.MORE, jobs.stream().map(of -> (double) of.count()).toList(), whole);
    addTimes(figures, "Mean job time", jobs, Times::mean);
    addTimes(figures, "Median job time", jobs, Times::median);
    addTimes(figures, "95th percentile job time", jobs, Times::p95);
    addTimes(figures, "99th percentile job time", jobs, Times::p99);
    List<Times> waits = usages.stream().map(usage -> usage.schedule().waits()).toList();
    addTimes(figures, "Median wait", waits, Times::median);
    addTimes(figures, "99th percentile wait", waits, Times::p99);
    addTimes(figures, "Mean wait", waits, Times::mean);
    for (String type : site.types()) {
      List<Double> hours = each(usage -> inUnits(type, usage.resourceHours(type)));
      figures.add(Words.unit(type) + "-hours used", hours.stream().map(Words::hours).toList());
    }
    for (String type : site.types()) {
      List<Double> hours = each(usage -> inUnits(type, usage.strandedHours(type)));
      figures.add(Words.unit(type) + "-hours stranded", Better.LESS, hours, Words::hours);
    }
    return figures;
  }

  private static void addTimes(
      Figures figures, String label, List<Times> times, ToDoubleFunction<Times> figure) {
    figures.add(
        label,
        Better.LESS,
        times.stream().map(of -> of.count() == 0 ? NONE : figure.applyAsDouble(of)).toList(),
        millis -> millis == NONE ? "-" : Words.duration(millis));
  }

  private static double inUnits(String type, double amount) {
    return type.equals(Size.MEMORY) ? amount / MB_PER_GB : amount;
  }

  public Figures jobTimesByQueue() {
    return jobTimesBy("queue", job -> job.owner().queue(), name -> name);
  }

  public Figures jobTimesBySize() {
    return jobTimesBy("size of job", JobTime::size, JobSize::label);
  }

  /** Shows the kinds with the most jobs, in the kinds' own order. */
  private <K extends Comparable<K>> Figures jobTimesBy(
      String noun, Function<JobTime, K> kind, Function<K, String> label) {
    Map<K, Integer> counts = new TreeMap<>();
    usages.get(0).schedule().jobs().forEach(job -> counts.merge(kind.apply(job), 1, Integer::sum));
    List<Map<K, Times>> all =
        usages.stream().map(usage -> usage.schedule().jobTimesBy(kind)).toList();
    Figures figures = table("Job time by " + noun + some(counts));
    for (K key : new TreeSet<>(commonest(counts))) {
      List<Times> times = all.stream().map(of -> Objects.requireNonNull(of.get(key))).toList();
      addTimes(figures, label.apply(key) + ": mean", times, Times::mean);
      addTimes(figures, "    median", times, Times::median);
      addTimes(figures, "    p95", times, Times::p95);
      addTimes(figures, "    p99", times, Times::p99);
    }
    return figures;
  }

  public Figures waitsByQueue() {
    return waitsBy("queue", job -> job.owner().queue(), name -> name);
  }

  public Figures waitsBySize() {
    return waitsBy("size", Job::size, size -> Words.size(size, size.types()));
  }

  /** Shows the kinds with the most containers. */
  private <K> Figures waitsBy(String noun, Function<Job, K> kind, Function<K, String> label) {
    Map<K, Integer> counts = new LinkedHashMap<>();
    history.jobs().forEach(job -> counts.merge(kind.apply(job), job.count(), Integer::sum));
    List<Map<K, Times>> waits =
        usages.stream().map(usage -> usage.schedule().waitsBy(kind)).toList();
    Figures figures = table("Median / p99 wait by " + noun + some(counts));
    for (K key : commonest(counts)) {
      figures.add(label.apply(key), waits.stream().map(of -> brief(of.get(key))).toList());
    }
    return figures;
  }

  private static <K> List<K> commonest(Map<K, Integer> counts) {
    return counts.entrySet().stream()
        .sorted(Map.Entry.<K, Integer>comparingByValue().reversed())
        .limit(MOST_KINDS)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String some(Map<?, Integer> counts) {
    return counts.size() > MOST_KINDS
        ? " (%d of %s)".formatted(MOST_KINDS, Words.count(counts.size()))
        : "";
  }

  private static String brief(@Nullable Times waits) {
    return waits == null
        ? "never ran"
        : Words.duration((double) waits.median()) + " / " + Words.duration((double) waits.p99());
  }

  private Figures table(String heading) {
    return new Figures(heading, usages.stream().map(Savings::schemeOf).toList());
  }

  private List<Double> each(ToDoubleFunction<Usage> figure) {
    return usages.stream().map(figure::applyAsDouble).toList();
  }

  static Scheme schemeOf(Usage usage) {
    return usage.schedule().scheme();
  }
}
