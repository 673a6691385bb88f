package io.heddle.tools.report;

import io.heddle.tools.replay.Outcome;
import io.heddle.tools.report.Figures.Better;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.descriptive.moment.StandardDeviation;

/** The figures by which schemes are compared. The terminal and the page show the same ones. */
public final class Comparison {
  private static final double NEVER = Double.POSITIVE_INFINITY;

  private final Workload workload;
  private final List<Outcome> outcomes;

  public Comparison(Workload workload, List<Outcome> outcomes) {
    this.workload = workload;
    this.outcomes = List.copyOf(outcomes);
  }

  List<String> schemeNames() {
    return outcomes.stream().map(outcome -> outcome.scheme().name()).toList();
  }

  /** Returns a line on the cluster and a line on the requests. */
  public List<String> summary() {
    Size capacity = workload.capacity();
    Size demand = workload.demand();
    List<String> types = workload.types();
    List<String> shares =
        types.stream()
            .filter(type -> demand.get(type) > 0)
            .map(
                type ->
                    "%s (%s)"
                        .formatted(
                            Words.amount(type, demand.get(type)),
                            Words.percent(percent(demand, capacity, type))))
            .toList();
    return List.of(
        Words.cluster(workload.nodes()),
        Words.count(workload.requests().size(), "request") + " for " + String.join(", ", shares));
  }

  public Figures figures() {
    DoubleFunction<String> whole = value -> Words.count((long) value);
    Size capacity = workload.capacity();
    Figures figures = new Figures("", outcomes.stream().map(Outcome::scheme).toList());
    for (String type : workload.types()) {
      figures.add(
          Words.type(type) + " allocated",
          Better.MORE,
          each(outcome -> percent(outcome.tally().used(), capacity, type)),
          Words::percent);
    }
    figures.add("Requests refused", Better.LESS, each(outcome -> outcome.tally().refused()), whole);
    figures.add(
        "First refusal at request",
        Better.MORE,
        each(
            outcome -> outcome.firstRefusal().stream().mapToDouble(i -> i + 1).min().orElse(NEVER)),
        value -> value == NEVER ? "none" : whole.apply(value));
    figures.add(
        "Hosts left empty",
        Better.MORE,
        each(outcome -> workload.hosts() - outcome.tally().hostsInUse()),
        whole);
    figures.add("Unevenness of nodes", Better.LESS, each(this::unevenness), Words::percent);
    return figures;
  }

  Workload workload() {
    return workload;
  }

  List<Outcome> outcomes() {
    return outcomes;
  }

  static double percent(Size used, Size total, String type) {
    return 100.0 * used.get(type) / total.get(type);
  }

  /** Returns how full a node is, by the resource that it has least left of. */
  static double fullest(Size used, Size total) {
    return total.amounts().keySet().stream()
        .mapToDouble(type -> percent(used, total, type))
        .max()
        .orElse(0);
  }

  /** Returns the standard deviation of how full the nodes are. */
  private double unevenness(Outcome outcome) {
    List<Size> used = outcome.usedByNode();
    return new StandardDeviation(/* isBiasCorrected= */ false)
        .evaluate(
            IntStream.range(0, used.size())
                .mapToDouble(i -> fullest(used.get(i), workload.nodes().get(i).size()))
                .toArray());
  }

  private List<Double> each(ToDoubleFunction<Outcome> figure) {
    return outcomes.stream().map(figure::applyAsDouble).toList();
  }
}
