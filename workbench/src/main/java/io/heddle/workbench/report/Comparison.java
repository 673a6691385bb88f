package io.heddle.workbench.report;

import io.heddle.workbench.replay.Outcome;
import io.heddle.workbench.workload.Size;
import io.heddle.workbench.workload.Workload;
import java.util.ArrayList;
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

  /** One figure, with a cell for each scheme. */
  public record Row(String label, List<Cell> cells) {}

  /**
   * One scheme's figure.
   *
   * @param best whether no scheme did better, and some did worse
   */
  public record Cell(String text, boolean best) {}

  private enum Better {
    MORE,
    LESS
  }

  public Comparison(Workload workload, List<Outcome> outcomes) {
    this.workload = workload;
    this.outcomes = List.copyOf(outcomes);
  }

  public List<String> schemeNames() {
    return outcomes.stream().map(outcome -> outcome.scheme().name()).toList();
  }

  /** Returns a line on the cluster and a line on the requests. */
  public List<String> summary() {
    Size capacity = workload.capacity();
    Size demand = workload.demand();
    List<String> types = workload.types();
    int nodes = workload.nodes().size();
    String hosts = workload.hosts() == nodes ? "" : " on " + Words.count(workload.hosts(), "host");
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
        Words.count(nodes, "node") + hosts + " with " + Words.size(capacity, types),
        Words.count(workload.requests().size(), "request") + " for " + String.join(", ", shares));
  }

  public List<Row> rows() {
    DoubleFunction<String> whole = value -> Words.count((long) value);
    Size capacity = workload.capacity();
    List<Row> rows = new ArrayList<>();
    for (String type : workload.types()) {
      rows.add(
          row(
              Words.type(type) + " allocated",
              Better.MORE,
              outcome -> percent(outcome.tally().used(), capacity, type),
              Words::percent));
    }
    rows.add(row("Requests refused", Better.LESS, outcome -> outcome.tally().refused(), whole));
    rows.add(
        row(
            "First refusal at request",
            Better.MORE,
            outcome -> outcome.firstRefusal().stream().mapToDouble(i -> i + 1).min().orElse(NEVER),
            value -> value == NEVER ? "none" : whole.apply(value)));
    rows.add(
        row(
            "Hosts left empty",
            Better.MORE,
            outcome -> workload.hosts() - outcome.tally().hostsInUse(),
            whole));
    rows.add(row("Unevenness of nodes", Better.LESS, this::unevenness, Words::percent));
    return rows;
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

  private Row row(
      String label,
      Better better,
      ToDoubleFunction<Outcome> figure,
      DoubleFunction<String> format) {
    List<Double> values = outcomes.stream().map(figure::applyAsDouble).toList();
    List<Double> sorted = values.stream().sorted().toList();
    // Figures that read the same count as equal.
    String best = format.apply(sorted.get(better == Better.LESS ? 0 : sorted.size() - 1));
    List<String> texts = values.stream().map(format::apply).toList();
    boolean differ = texts.stream().anyMatch(text -> !text.equals(best));
    return new Row(
        label, texts.stream().map(text -> new Cell(text, differ && text.equals(best))).toList());
  }
}
