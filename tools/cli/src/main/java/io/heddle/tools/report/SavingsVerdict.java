package io.heddle.tools.report;

import static io.heddle.tools.report.Savings.schemeOf;

import io.heddle.tools.replay.Autoscaling;
import io.heddle.tools.replay.FewestNodes;
import io.heddle.tools.replay.Usage;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one history's replays come to, in sentences. */
final class SavingsVerdict {
  private final Savings savings;
  private final Usage ours;

  private SavingsVerdict(Savings savings) {
    this.savings = savings;
    this.ours = savings.heddle().orElse(savings.usages.get(0));
  }

  /** Returns the saving in one sentence, and then what it rests on. */
  static List<String> of(Savings savings) {
    SavingsVerdict verdict = new SavingsVerdict(savings);
    return Stream.of(
            Optional.of(verdict.saving()),
            verdict.price(),
            verdict.slower(),
            verdict.quickest(),
            Optional.of(verdict.basis()),
            Optional.of(verdict.bound()),
            verdict.unseenWaits(),
            verdict.fewest())
        .flatMap(Optional::stream)
        .toList();
  }

  private String saving() {
    String claim =
        savings.isAutoscaled()
            ? "With %s, the bill is %s"
                .formatted(
                    name(ours),
                    (savings.isPriced() ? amount(ours) + " for " : "")
                        + hours(ours)
                        + " host-hours")
            : "With %s, this history takes %s host-hours".formatted(name(ours), hours(ours));
    int missing = ours.schedule().neverStarted();
    if (missing > 0) {
      return "%s, but %s never started.".formatted(claim, Words.count(missing, "container"));
    }
    return savings.isAutoscaled()
        ? "%s at a mean job time of %s%s."
            .formatted(
                claim, jobTime(ours), againstPeers(peer -> byAmount(peer) + " at " + jobTime(peer)))
        : claim + againstPeers(this::byHours) + ".";
  }

  /** Without an autoscaler there is no bill, and the money takes second place. */
  private Optional<String> price() {
    return savings.isPriced() && !savings.isAutoscaled() && isComplete(ours)
        ? Optional.of("Those hours cost " + amount(ours) + againstPeers(this::byAmount) + ".")
        : Optional.empty();
  }

  /** Tuned stock too, lest Heddle be credited with what one of Hadoop's own settings gives. */
  private Stream<Usage> peers() {
    return Stream.concat(savings.stock().stream(), savings.tunedStock().stream())
        .distinct()
        .filter(peer -> isComplete(peer) && !peer.equals(ours));
  }

  private String againstPeers(Function<Usage, String> comparison) {
    String all = peers().map(comparison).collect(Collectors.joining(" and "));
    return all.isEmpty() ? "" : ", " + all;
  }

  private String byHours(Usage peer) {
    return against(peer, usage -> usage.bill().hours(), SavingsVerdict::hours, "fewer");
  }

  private String byAmount(Usage peer) {
    return against(peer, usage -> usage.bill().amount(), this::amount, "less");
  }

  private String against(
      Usage peer, ToDoubleFunction<Usage> figure, Function<Usage, String> text, String less) {
    double now = figure.applyAsDouble(ours);
    double before = figure.applyAsDouble(peer);
    String theirs = name(peer) + "'s " + text.apply(peer);
    String percent = Words.percent(Math.abs(100 - 100 * now / before));
    return text.apply(ours).equals(text.apply(peer))
            || before == 0
            || percent.equals(Words.percent(0))
        ? "beside " + theirs
        : "%s %s than %s".formatted(percent, now < before ? less : "more", theirs);
  }

  private Optional<String> slower() {
    return peers()
        .filter(peer -> savings.isAutoscaled() && isComplete(ours))
        .filter(peer -> ours.bill().amount() < peer.bill().amount())
        .filter(peer -> mean(ours) > mean(peer) && !jobTime(ours).equals(jobTime(peer)))
        .findAny()
        .map(
            peer ->
                "Jobs take longer for that saving. Stock, too, can trade time for money, with fewer"
                    + " hosts at most; the page of --report draws both.");
  }

  /** Names the scheme with the shortest mean job time, unless all read the same. */
  private Optional<String> quickest() {
    List<Usage> complete = savings.usages.stream().filter(SavingsVerdict::isComplete).toList();
    return complete.stream()
        .min(Comparator.comparingDouble(SavingsVerdict::mean))
        .filter(best -> complete.stream().map(SavingsVerdict::jobTime).distinct().count() > 1)
        .map(
            best ->
                "The shortest mean job time is %s, with %s.".formatted(jobTime(best), name(best)));
  }

  private String basis() {
    String terms =
        savings
            .site
            .autoscaling()
            .map(SavingsVerdict::terms)
            .orElse(
                "This is no bill: a host counts only while it holds a container. --autoscale adds"
                    + " booting, idling and staying for shuffle data.");
    return savings.isPriced() || ours.bill().hoursByKind().size() == 1
        ? terms
        : terms + " Hosts of all kinds count alike; a column price in --nodes would weigh them.";
  }

  private static String terms(Autoscaling terms) {
    return ("A host is billed from its order, and boots in %s. It goes once it has been idle for %s"
            + " and the jobs that ran on it have ended.")
        .formatted(
            Words.duration((double) terms.bootTime().toMillis()),
            Words.duration((double) terms.idleTimeout().toMillis()));
  }

  private String bound() {
    return "If containers could be moved at any moment, it would take %s host-hours."
        .formatted(Words.hours(savings.bound.hours()));
  }

  private Optional<String> unseenWaits() {
    int count = savings.containersWithoutAsk();
    String effect =
        savings.showsWaits()
            ? "their waits count only from when they really started."
            : "it cannot show waits. Job times include what those lost then, which no scheme wins back here.";
    return count == 0
        ? Optional.empty()
        : Optional.of(
            "The history does not say when %s of its %s were asked for, so %s"
                .formatted(
                    Words.count(count),
                    Words.count(savings.history.containers(), "container"),
                    effect));
  }

  private Optional<String> fewest() {
    boolean seen = savings.showsWaits();
    FewestNodes fewest = savings.fewest().orElse(null);
    if (fewest == null) {
      return Optional.of(
              seen
                  ? "Even on the whole cluster, some of Heddle's waits are longer than stock's."
                  : "Even on the whole cluster, Heddle keeps to the recorded starts less well than stock.")
          .filter(line -> savings.searchedForFewest());
    }
    return Optional.of(
        "With %s, %s on %s of the %s: %s."
            .formatted(
                fewest.scheme().name(),
                seen
                    ? "waits are no longer than stock's today"
                    : "containers keep to their recorded starts as well as under stock",
                Words.count(fewest.site().hosts()),
                Words.count(savings.site.hosts(), "host"),
                Words.cluster(fewest.site().nodes())));
  }

  private String amount(Usage usage) {
    return savings.isPriced() ? Words.money(usage.bill().amount()) : hours(usage);
  }

  private static boolean isComplete(Usage usage) {
    return usage.schedule().neverStarted() == 0;
  }

  private static String name(Usage usage) {
    return schemeOf(usage).name();
  }

  private static String hours(Usage usage) {
    return Words.hours(usage.bill().hours());
  }

  private static double mean(Usage usage) {
    return usage.schedule().jobTimes().mean();
  }

  private static String jobTime(Usage usage) {
    return Words.duration(mean(usage));
  }
}
