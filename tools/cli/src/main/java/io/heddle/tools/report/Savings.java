package io.heddle.tools.report;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Bound;
import io.heddle.tools.replay.FewestNodes;
import io.heddle.tools.replay.HostCount;
import io.heddle.tools.replay.HostType;
import io.heddle.tools.replay.JobSize;
import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.Times;
import io.heddle.tools.replay.Tradeoff;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.Figures.Better;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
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
import org.jspecify.annotations.Nullable;

/** The figures of one history's replays. The terminal and the page show the same. */
public final class Savings {
  private static final int MOST_KINDS = 12;
  private static final double MB_PER_GB = 1024;
  private static final double MOST_WITHOUT_ASK = 0.05;
  private static final double NONE = Double.POSITIVE_INFINITY;

  final History history;
  final Site site;
  final List<Usage> usages;
  final HostCount bound;

  private List<Tradeoff.Point> tradeoff = List.of();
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

  /** Returns the one of Heddle's that started the most containers, for the lowest bill. */
  public Optional<Usage> heddle() {
    return usages.stream()
        .filter(usage -> schemeOf(usage).usesHeddleScheduler())
        .min(
            Comparator.comparingInt((Usage usage) -> usage.schedule().neverStarted())
                .thenComparingDouble(usage -> usage.bill().amount()));
  }

  public Optional<Usage> tunedStock() {
    return usages.stream()
        .filter(usage -> schemeOf(usage).name().equals(Scheme.STOCK_TUNED.name()))
        .findFirst();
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

  boolean searchedForFewest() {
    return searched;
  }

  public void setTradeoff(Tradeoff replayed) {
    tradeoff = replayed.points();
  }

  List<Tradeoff.Point> tradeoff() {
    return tradeoff;
  }

  boolean isAutoscaled() {
    return site.autoscaling().isPresent();
  }

  boolean isPriced() {
    return usages.get(0).bill().cost().isPresent();
  }

  /** Returns how many containers are asked for when they once started, for want of a truer time. */
  int containersWithoutAsk() {
    return history.jobs().stream().filter(job -> !job.askKnown()).mapToInt(Job::count).sum();
  }

  /** Any log has a few containers that were asked for before it began. */
  boolean showsWaits() {
    return containersWithoutAsk() <= MOST_WITHOUT_ASK * history.containers();
  }

  /** Returns tables of containers' waits, if the history can show those. */
  List<Figures> waitsByKind() {
    return showsWaits() ? List.of(waitsByQueue(), waitsBySize()) : List.of();
  }

  public Figures figures() {
    Figures figures = table("");
    DoubleFunction<String> whole = value -> Words.count((long) value);
    if (isPriced()) {
      String label = isAutoscaled() ? "Cost" : "Cost of the hours in use";
      figures.add(label, Better.LESS, each(usage -> usage.bill().amount()), Words::money);
    }
    if (isAutoscaled()) {
      figures.add(
          "Billed host-hours", Better.LESS, each(usage -> usage.bill().hours()), Words::hours);
      figures.add(
          "Most hosts billed", Better.LESS, each(usage -> usage.bill().hosts().peak()), whole);
    }
    String inUse = isAutoscaled() ? "Host-hours in use" : "Host-hours";
    figures.add(inUse, Better.LESS, each(usage -> usage.hosts().hours()), Words::hours);
    figures.add("Most hosts in use", Better.LESS, each(usage -> usage.hosts().peak()), whole);
    figures.add(
        "Containers run", Better.MORE, each(usage -> usage.schedule().runs().size()), whole);
    if (site.lends()) {
      List<Double> lost = each(usage -> usage.schedule().takenBack().size());
      figures.add("Containers taken back", Better.LESS, lost, whole);
    }
    List<Times> jobs = usages.stream().map(usage -> usage.schedule().jobTimes()).toList();
    figures.add(
        "Jobs finished", Better.MORE, jobs.stream().map(of -> (double) of.count()).toList(), whole);
    addTimes(figures, "Mean job time", jobs, Times::mean);
    addTimes(figures, "Median job time", jobs, Times::median);
    addTimes(figures, "95th percentile job time", jobs, Times::p95);
    addTimes(figures, "99th percentile job time", jobs, Times::p99);
    if (showsWaits()) {
      List<Times> waits = usages.stream().map(usage -> usage.schedule().waits()).toList();
      addTimes(figures, "Median wait", waits, Times::median);
      addTimes(figures, "99th percentile wait", waits, Times::p99);
      addTimes(figures, "Mean wait", waits, Times::mean);
    }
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

  /** Returns the hours of the kinds of host that have the most, if there are several kinds. */
  Optional<Figures> hoursByKind() {
    Map<HostType, Integer> kinds = new LinkedHashMap<>();
    for (Usage usage : usages) {
      usage
          .bill()
          .hoursByKind()
          .forEach((kind, hours) -> kinds.merge(kind, hours.intValue(), Math::max));
    }
    Figures figures =
        table((isAutoscaled() ? "Billed hours" : "Hours") + " by kind of host" + some(kinds));
    for (HostType kind : commonest(kinds)) {
      List<Double> hours = each(usage -> usage.bill().hoursByKind().getOrDefault(kind, 0.0));
      figures.add(Words.kind(kind), hours.stream().map(Words::hours).toList());
    }
    return Optional.of(figures).filter(table -> kinds.size() > 1);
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

  private Figures waitsByQueue() {
    return waitsBy("queue", job -> job.owner().queue(), name -> name);
  }

  private Figures waitsBySize() {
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
