package io.heddle.tools.report.chart;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Labelled points, joined within each series. Colours are as in {@link BarChart}. */
public final class PointChart {
  private static final int PLOT_HEIGHT = 300;
  private static final int MARK = 8;
  private static final int LABEL_HEIGHT = 14;

  /** How much further than the last point the x axis goes, so that its label has room. */
  private static final double ROOM = 1.12;

  private record Point(String label, double x, double y) {}

  private final String title;
  private final String subtitle;
  private final String xLabel;
  private final Map<Svg.Series, List<Point>> series = new LinkedHashMap<>();
  private final List<String> colourOrder = new ArrayList<>();
  private int width = 720;

  public PointChart(String title, String subtitle, String xLabel) {
    this.title = title;
    this.subtitle = subtitle;
    this.xLabel = xLabel;
  }

  /** Sets the width in pixels. */
  public PointChart width(int pixels) {
    width = pixels;
    return this;
  }

  /** Deals the colours to these series first, so that each has the same one in every chart. */
  public PointChart colours(List<String> seriesNames) {
    colourOrder.addAll(seriesNames);
    return this;
  }

  public PointChart add(String seriesName, String label, double x, double y) {
    Svg.requireDrawable(x);
    Svg.requireDrawable(y);
    List<Point> points =
        series.computeIfAbsent(Svg.series(seriesName, colourOrder), none -> new ArrayList<>());
    points.add(new Point(label, x, y));
    points.sort(Comparator.comparingDouble(Point::x));
    return this;
  }

  public String toSvg() {
    Svg svg = new Svg(title, width);
    int top = svg.head(subtitle, series.keySet());
    Axes axes =
        new Axes(svg, top, PLOT_HEIGHT, xLabel, ROOM * largest(Point::x), largest(Point::y));
    List<Point> labels = new ArrayList<>();
    series.forEach(
        (one, points) -> {
          double[] xs = points.stream().mapToDouble(point -> axes.x(point.x())).toArray();
          double[] ys = points.stream().mapToDouble(point -> axes.y(point.y())).toArray();
          svg.curve(xs, ys, 2, one);
          for (int i = 0; i < xs.length; i++) {
            Point point = points.get(i);
            String tooltip =
                "%s %s: %s at %s"
                    .formatted(
                        one.name(), point.label(), Svg.number(point.y()), Svg.number(point.x()));
            svg.rect(xs[i] - MARK / 2.0, ys[i] - MARK / 2.0, MARK, MARK, one.colour(), tooltip);
            if (!point.label().isEmpty()) {
              labels.add(
                  clearOf(labels, new Point(point.label(), xs[i] + MARK, ys[i] - MARK / 2.0)));
            }
          }
        });
    labels.forEach(label -> svg.text(label.x(), label.y(), "start", Svg.INK, label.label()));
    return svg.finish(axes.end());
  }

  /** Moves a label down until it covers no other. */
  private static Point clearOf(List<Point> others, Point label) {
    boolean covers =
        others.stream()
            .anyMatch(
                other ->
                    Math.abs(other.y() - label.y()) < LABEL_HEIGHT
                        && other.x() < label.x() + Svg.widthOf(label.label())
                        && label.x() < other.x() + Svg.widthOf(other.label()));
    return covers ? clearOf(others, new Point(label.label(), label.x(), label.y() + 2)) : label;
  }

  private double largest(ToDoubleFunction<Point> value) {
    return series.values().stream().flatMap(List::stream).mapToDouble(value).max().orElse(0);
  }
}
