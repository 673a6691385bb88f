package io.heddle.tools.report.chart;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Horizontal bars in groups, each labelled with its value. Groups and series appear in the order
 * first added. The first two series are grey, so add baselines first.
 *
 * <pre>{@code
 * new BarChart("Throughput", "allocations per CPU-second")
 *     .add("100 nodes", "stock", 12_700)
 *     .add("100 nodes", "Heddle", 14_100)
 *     .toSvg();
 * }</pre>
 */
public final class BarChart {
  private static final int BAR = 14;
  private static final int BAR_PITCH = 17;
  private static final int GROUP_GAP = 14;

  private final String title;
  private final String subtitle;
  private final Map<String, Svg.Series> series = new LinkedHashMap<>();
  private final Map<String, Map<String, Double>> groups = new LinkedHashMap<>();
  private final List<String> colourOrder = new ArrayList<>();
  private int width = 720;

  /** The subtitle is the place for the unit, and for whether more or less is better. */
  public BarChart(String title, String subtitle) {
    this.title = title;
    this.subtitle = subtitle;
  }

  /** Sets the width in pixels. The height follows from the number of bars. */
  public BarChart width(int pixels) {
    width = pixels;
    return this;
  }

  /** Deals the colours to these series first, so that each has the same one in every chart. */
  public BarChart colours(List<String> seriesNames) {
    colourOrder.addAll(seriesNames);
    return this;
  }

  /** Adds one bar. A group need not have a bar of every series. */
  public BarChart add(String group, String seriesName, double value) {
    Svg.requireDrawable(value);
    series.putIfAbsent(seriesName, Svg.series(seriesName, colourOrder));
    groups.computeIfAbsent(group, unused -> new LinkedHashMap<>()).put(seriesName, value);
    return this;
  }

  public String toSvg() {
    Svg svg = new Svg(title, width);
    List<Double> values = new ArrayList<>();
    groups.values().forEach(bars -> values.addAll(bars.values()));
    double largest = values.stream().max(Double::compare).filter(max -> max > 0).orElse(1.0);
    double left =
        Svg.MARGIN + 8 + groups.keySet().stream().mapToDouble(Svg::widthOf).max().orElse(0);
    double valueRoom =
        8 + values.stream().map(Svg::number).mapToDouble(Svg::widthOf).max().orElse(0);
    double scale = Math.max(1, width - Svg.MARGIN - valueRoom - left) / largest;

    int y = svg.head(subtitle, series.values());
    for (Map.Entry<String, Map<String, Double>> group : groups.entrySet()) {
      int top = y;
      for (Svg.Series one : series.values()) {
        Double value = group.getValue().get(one.name());
        if (value != null) {
          String label = Svg.number(value);
          svg.rect(left, y, value * scale, BAR, one.colour(), one.name() + ": " + label);
          svg.text(left + value * scale + 5, y + BAR - 3, "start", Svg.INK, label);
          y += BAR_PITCH;
        }
      }
      svg.line(left, top - 2, left, y - 1, Svg.MUTED);
      svg.text(left - 8, (top + y) / 2.0 + 3, "end", Svg.INK, group.getKey());
      y += GROUP_GAP;
    }
    return svg.finish(y);
  }
}
