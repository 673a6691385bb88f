package io.heddle.tools.report.chart;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Curves over shared x values, on axes that start at zero. Colours are as in {@link BarChart}. */
public final class LineChart {
  private static final int PLOT_HEIGHT = 180;

  private final String title;
  private final String subtitle;
  private final String xLabel;
  private final double[] xs;
  private final List<Svg.Series> series = new ArrayList<>();
  private final List<double[]> curves = new ArrayList<>();
  private final List<String> colourOrder = new ArrayList<>();
  private int width = 720;

  public LineChart(String title, String subtitle, String xLabel, double[] xs) {
    Arrays.stream(xs).forEach(Svg::requireDrawable);
    this.title = title;
    this.subtitle = subtitle;
    this.xLabel = xLabel;
    this.xs = xs.clone();
  }

  /** Sets the width in pixels. */
  public LineChart width(int pixels) {
    width = pixels;
    return this;
  }

  /** Deals the colours to these series first, so that each has the same one in every chart. */
  public LineChart colours(List<String> seriesNames) {
    colourOrder.addAll(seriesNames);
    return this;
  }

  /** Adds a curve, with one value for each x. */
  public LineChart add(String name, double[] ys) {
    if (ys.length != xs.length) {
      throw new IllegalArgumentException(ys.length + " values for " + xs.length + " points");
    }
    Arrays.stream(ys).forEach(Svg::requireDrawable);
    series.add(Svg.series(name, colourOrder));
    curves.add(ys.clone());
    return this;
  }

  public String toSvg() {
    Svg svg = new Svg(title, width);
    Axes axes =
        new Axes(
            svg,
            svg.head(subtitle, series),
            PLOT_HEIGHT,
            xLabel,
            Arrays.stream(xs).max().orElse(0),
            curves.stream().flatMapToDouble(Arrays::stream).max().orElse(0));
    double[] pixelXs = Arrays.stream(xs).map(axes::x).toArray();
    for (int i = 0; i < curves.size(); i++) {
      double[] pixelYs = Arrays.stream(curves.get(i)).map(axes::y).toArray();
      // Earlier curves are thicker, so that they show from under an equal one.
      svg.curve(pixelXs, pixelYs, 2.2 + 0.8 * (curves.size() - 1 - i), series.get(i));
    }
    return svg.finish(axes.end());
  }
}
